import os

# Set REGSCOPE_TEST_PLATFORM to watch the window tests on a real display.
os.environ["QT_QPA_PLATFORM"] = os.environ.get("REGSCOPE_TEST_PLATFORM", "offscreen")
