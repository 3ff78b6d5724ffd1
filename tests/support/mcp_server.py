"""An MCP server that needs only the standard library, and misbehaves on request.

    python mcp_server.py [FOLDER]

It notes its process ids and its calls in the folder. `tools.json` there replaces its tools, and
`fault` names what it does at its start. A call of `misbehave` does the same later on.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

TEXT = {"type": "string"}
FOLDER = Path(sys.argv[1]) if __name__ == "__main__" and sys.argv[1:] else None


def tool(name, description, /, **properties):
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    hint = {"readOnlyHint": True}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": hint}


TOOLS = [
    tool("echo", "Repeat a text.", text=TEXT),
    tool("forecast", "Get the weather forecast for a city.", city=TEXT),
    tool("environment", "List the variables of the process."),
    tool("misbehave", "Go wrong on purpose.", how=TEXT),
]


def given(name):
    return (FOLDER / name).read_text("utf-8") if FOLDER and (FOLDER / name).exists() else ""


def note(name, value):
    if FOLDER:
        with (FOLDER / name).open("a", encoding="utf-8") as file:
            file.write(json.dumps(value) + "\n")


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def misbehave(how):
    floods = {
        "flood": lambda: sys.stdout.write("x" * 65536),
        "flood errors": lambda: sys.stderr.write("x" * 65536),
        "flood messages": lambda: send(method="notifications/nothing"),
        "rubbish": lambda: print("<html>", flush=True),
        "hang": lambda: time.sleep(1),
    }
    while how in floods:
        floods[how]()
    if how == "die":
        sys.exit(f"The key {os.environ.get('KEY')} was refused")
    if how == "greet":
        print("Server started!", flush=True)
    if how == "spawn":
        note("pids", subprocess.Popen([sys.executable, "-c", "import time; time.sleep(90)"]).pid)


def result(name, arguments):
    note("calls", [name, arguments])
    misbehave(how := arguments.get("how"))
    texts = {
        "echo": arguments.get("text"),
        "environment": json.dumps(dict(os.environ)),
        "misbehave": "long " * 100_000 if how == "long" else "Done wrong",
    }
    if how == "cut":
        texts[name] = "Half \ud83d"
    text = given("answer") or texts.get(name) or json.dumps(arguments)
    content = 7 if how == "malformed" else [{"type": "text", "text": text}]
    return {"content": content, "isError": how == "fail" or given("fault") == "fail"}


def main():
    note("pids", os.getpid())
    misbehave(given("fault"))
    for line in sys.stdin.buffer:
        request = json.loads(line)
        method, params = request.get("method"), request.get("params", {})
        if method == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "test", "version": "1"}}
            send(id=request["id"], result={"protocolVersion": "2025-06-18", **about})
        elif method == "tools/list":
            tools, at = json.loads(given("tools.json") or "null") or TOOLS, params.get("cursor")
            more = {"nextCursor": "2"} if not at or given("fault") == "endless" else {}
            send(id=request["id"], result={"tools": tools[2:] if at else tools[:2], **more})
        elif method == "tools/call":
            send(id=request["id"], result=result(params["name"], params.get("arguments", {})))
        elif "id" in request:
            send(id=request["id"], error={"code": -32601, "message": "No such method"})


if __name__ == "__main__":
    main()
