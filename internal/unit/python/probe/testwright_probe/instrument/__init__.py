"""Rewrites functions so that they report what they do.

The module is imported untouched. Its functions then get other code objects, so the import, the
decorators and the identity of every function and class are the real ones.
"""
