"""Runs the real app with a scripted model: `python -m tests.support.scripted_app CALLS_AS_JSON`.

It prints "started" once the shortcut is bound.
"""

import json
import sys

from deskhand import logs
from deskhand.bootstrap import Services
from deskhand.ui.launch import launch
from deskhand_tools.network.simulated import SimulatedNetwork
from tests.support.scripted import use_scripted_model

if __name__ == "__main__":
    services = Services()
    logs.start(services.paths.log)
    SimulatedNetwork().install(services.workspace)
    engine = use_scripted_model(services)
    for tool, arguments in json.loads(sys.argv[1]):
        engine.will_call(tool, **arguments)
    launch(services, "open", lambda app: app.started.connect(lambda: print("started", flush=True)))
