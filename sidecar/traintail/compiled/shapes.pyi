from traintail.parse.numbers import Tables as Tables
from traintail.parse.numbers import bare as bare
from traintail.parse.numbers import outline_of as outline_of
from traintail.parse.numbers import shape_of as shape_of
