"""Text in which no row fills most of the columns."""

from regscope.data.readers.load import read_table
from regscope.data.source import Source


def test_it_is_read_with_no_header():
    table = read_table(Source("in.csv", text="|$000\npred\n84.2\n"))
    assert table.reading.header_row == 0
    assert table.cells["Column 1"].values()[-1] == 84.2
