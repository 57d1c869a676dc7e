"""Plots. A Figure says what is drawn, with no Qt in it; a Chart draws it, for the window and for reports alike."""
