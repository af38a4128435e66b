"""A small client for Marionette, Firefox's own remote control. Playwright needs a patched build."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True}  # any free port; stay offline


class Firefox:
    """The few methods of Playwright's page that the tests of the reader's place use."""

    def __init__(self, stream):
        self.stream = stream
        self.receive()  # the greeting
        self.send("NewSession", timeouts={"script": 120_000})

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result.get("value")

    def goto(self, address):
        self.send("Navigate", url=address)

    def go_back(self):
        self.send("Back")

    def reload(self):
        self.send("Refresh")

    def click(self, selector):
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        self.send("ElementClick", id=element)

    def evaluate(self, function, argument=None):
        return self.send(
            "ExecuteScript", script=f"return ({function})(...arguments)", args=[argument]
        )


@contextmanager
def firefox(program, profile):
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(v)});" for name, v in PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            while not (port.exists() and port.read_text()):
                assert process.poll() is None, "Firefox did not start"
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text()))) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()
