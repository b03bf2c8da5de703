"""The outside world as a run sees it: a stand-in for each pin of the Go case model.

A run is given pins, and reports the ones that it used. The test then sets up those same pins.
What cannot be pinned is made to differ between variants of a run, so that it is never asserted.
"""
