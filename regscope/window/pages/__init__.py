"""The pages of a review."""

# In the order of the list, each with the digit of its shortcut.
SHORTCUTS = {
    "Overview": 1,
    "Outliers": 2,
    "What if": 9,
    "Compare": 3,
    "Breakdown": 4,
    "Calibration": 0,
    "Over time": 6,
    "Changes": 8,
    "Ranges": 7,
    "Metrics": 5,
}
