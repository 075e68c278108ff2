from traintail.parse.layouts import Layout
from traintail.parse.lines import Line

def line_of(layout: Layout, segment: bytes, number: int) -> Line: ...
