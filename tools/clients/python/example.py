"""A critter walks past a tower: python3 example.py [PORT]"""

import os
import sys

import parapet

port = int(sys.argv[1]) if len(sys.argv) > 1 else 7420

with parapet.Client(port=port, token=os.environ.get("PARAPET_TOKEN")) as client:
    client.set_towers([{"id": 1, "x": 0, "y": 0, "range": 6}])
    for x in range(-6, 7, 3):
        client.tick([{"id": 7, "x": x, "y": 4}])
        # A game would not wait, but take whatever has come by its next frame.
        for reply in client.poll(wait_s=30):
            if isinstance(reply, parapet.Error):
                sys.exit(f"{reply.code}: {reply.message}")
            for tower, critter, distance, _ in reply.assignments:
                print(f"tick {reply.tick}: tower {tower} shoots critter {critter} at {distance}")
