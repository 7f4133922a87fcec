"""Run computer-use agents from a notebook: watch them live, approve what is risky, study them in pandas.

import aci_sdk as aci

computer = aci.Computer()
run = computer.run("Buy the cheapest kettle", agent=my_agent)
run.wait().to_frame()
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
