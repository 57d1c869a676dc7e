"""The desktop window. What the empty window imports loads neither numpy nor pyqtgraph, so that it opens at once."""
