"""The run time of tracing code.

A traced run only advises the search: its results are never asserted. So what is not modelled
keeps its concrete value, and a model may be approximate as long as it calls drop().
"""

from __future__ import annotations

import builtins

from . import access, calls, collections, compare, formats, library, numbers, patterns, state, text

__all__ = ["library"]

_HELPERS = {
    "plain": state.plain,
    "leave": state.leave,
    "received": state.received,
    "begin_try": state.begin_try,
    "end_try": state.end_try,
    "opaque": state.opaque,
    "test": compare.test,
    "hold": compare.hold,
    "held": compare.held,
    "compare": compare.compare,
    "right": compare.right,
    "binary": numbers.binary,
    "unary": numbers.unary,
    "is_whole": numbers.is_whole,
    "merge": numbers.merge,
    "call": calls.call,
    "enter": calls.enter,
    "iterate": collections.iterate,
    "relay": collections.relay,
    "unpack": collections.unpack,
    "collect": collections.collect,
    "pairs": collections.pairs,
    "mapping": collections.mapping,
    "attribute": access.attribute,
    "item": access.item,
    "make_slice": access.make_slice,
    "Slot": access.Slot,
    "updater": access.updater,
    "interpolate": text.concatenate,
    "field": formats.field,
    "try_pattern": patterns.try_pattern,
    "captured": patterns.captured,
}
builtins.__dict__.update({"_tw_s_" + name: helper for name, helper in _HELPERS.items()})
