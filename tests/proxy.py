"""An unreliable way to the test server."""

import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace


@contextmanager
def dropping_proxy(address, after_bytes, for_good, port=0):
    """Passes traffic to the test server, and hangs up once that many bytes have come back."""
    passed, drops = [0], []

    def pump(source, sink, counted):
        with suppress(OSError):
            while data := source.recv(2048):
                passed[0] += len(data) * counted
                if passed[0] > after_bytes and (for_good or not drops):
                    drops.append(passed[0])
                    break
                sink.sendall(data)
        for end in (source, sink):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        source.close()

    def serve():
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                server = socket.create_connection(("127.0.0.1", int(address.uri.split(":")[-1])))
                for arguments in ((client, server, False), (server, client, True)):
                    threading.Thread(target=pump, args=arguments, daemon=True).start()

    with socket.create_server(("127.0.0.1", port)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield replace(address, uri=f"bolt://127.0.0.1:{listener.getsockname()[1]}"), drops
        listener.shutdown(socket.SHUT_RDWR)
