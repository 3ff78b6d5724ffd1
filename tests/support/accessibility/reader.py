"""Reads the accessibility bus as a screen reader does, with the system's Python and its pyatspi.

Each line of input has, as JSON, the ids of the nodes to describe, of those that lead to them, and
of one to activate or null. Each line of output lists the nodes that it found showing.
"""

import json
import sys

import pyatspi

ROWS_READ = 3
LISTS = ("list", "list box", "table", "tree")


def node_id(node):
    return int(node.path.rpartition("/")[2])


def walk(parent, ids):
    for node in parent:
        if node_id(node) in ids:
            yield node
            if node.getRoleName() not in LISTS:
                yield from walk(node, ids)


def describe(node):
    entry = {"id": node_id(node), "role": node.getRoleName(), "name": node.name}
    if entry["role"] == "combo box":  # Its name is its value, and its label says what it is for.
        relations = node.getRelationSet()
        labels = (one for one in relations if one.getRelationType() == pyatspi.RELATION_LABELLED_BY)
        entry["label"] = " ".join(one.getTarget(0).name for one in labels)
    if entry["role"] in LISTS:
        entry["rows"] = [node[row].name for row in range(min(node.childCount, ROWS_READ))]
    return entry


for line in sys.stdin:
    wanted, ancestors, target = json.loads(line)
    found = []
    for app in pyatspi.Registry.getDesktop(0):
        app.setCacheMask(pyatspi.cache.NONE)
        for node in walk(app, {*wanted, *ancestors}):
            if node_id(node) in wanted and node.getState().contains(pyatspi.STATE_SHOWING):
                found.append(describe(node))
            if node_id(node) == target:
                node.queryAction().doAction(0)
    print(json.dumps(found), flush=True)
