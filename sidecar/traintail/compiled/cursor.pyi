from traintail.reader.cursor import Cursor as Cursor
