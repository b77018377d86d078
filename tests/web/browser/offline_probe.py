"""Run inside a network namespace: plays a story, and prints every host that was contacted."""

import fcntl
import json
import socket
import struct
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.harness import launch_browser, run_server
from tests.web.browser.actions import play_to_end, start_story

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
AUDITED_SERVER = """
import sys
log = open(sys.argv.pop(1), "w", buffering=1)
def record_host(event, args):
    if event in ("socket.connect", "socket.sendto"):
        print(args[1][0], file=log)
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        print(args[0], file=log)
sys.addaudithook(record_host)
from storyforge.cli.main import main
main()
"""

if __name__ == "__main__":
    fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    log, requested_hosts = Path(sys.argv[1]), []
    proxy = dict.fromkeys(("HTTP_PROXY", "http_proxy", "ALL_PROXY"), "http://127.0.0.9:9")
    command = (sys.executable, "-c", AUDITED_SERVER, log)
    with sync_playwright() as playwright, run_server(command, **proxy) as (_, url):
        # Bypass the content security policy, so that a request it would block is recorded.
        page = launch_browser(playwright).new_page(bypass_csp=True)
        page.on(
            "request",
            lambda request: requested_hosts.append(request.url.split("/")[2].split(":")[0]),
        )
        page.set_default_timeout(120_000)
        page.goto(url)
        start_story(page, moments=3)
        play_to_end(page)
    print(
        json.dumps(
            {"page": sorted(set(requested_hosts)), "process": sorted(set(log.read_text().split()))}
        )
    )
