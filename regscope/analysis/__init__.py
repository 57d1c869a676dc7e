"""Findings drawn from scored rows: scenarios, outliers, intervals, comparison, segments and checks."""
