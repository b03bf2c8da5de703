raise ImportError("does not load")
