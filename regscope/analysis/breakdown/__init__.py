"""The scores by any column: segments, series, periods, horizons and classes alike."""
