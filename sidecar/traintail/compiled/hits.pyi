from traintail.classify.scanner import LineEnds as LineEnds
