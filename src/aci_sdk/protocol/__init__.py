"""Computer Use Protocol 1.0: every schema, under its published type name.

run = BrowserRun.parse(document)      # a dict or JSON text; raises ProtocolError
BrowserRun.safe_parse(document)       # .success, .data, .error
run.run_id, run.to_wire(), BrowserRun.json_schema()
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
