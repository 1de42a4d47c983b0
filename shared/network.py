"""The one HTTP client, which goes through the user's proxies to every host but this machine."""

import ipaddress
import logging
import os
import socket
from contextlib import suppress
from urllib.request import getproxies

import httpx2

from .model.errors import Unavailable

# At lower levels these log each URL, whose query may hold a key.
for _library in ("httpx2", "httpcore2"):
    logging.getLogger(_library).setLevel(logging.WARNING)


def open_client(url: httpx2.URL, api_key: str | None) -> httpx2.Client:
    """Returns a client for one JSON API. It follows no redirect, so text goes only where the user said."""
    key = (api_key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise Unavailable("the endpoint's key holds a character that no header can carry.")
    headers = {"Content-Type": "application/json"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    if key and "api-version" in url.params:
        headers["api-key"] = key  # where Azure's deployments look for it
    if not getproxies() or is_loopback(url.host):
        return httpx2.Client(headers=headers, transport=httpx2.HTTPTransport())  # which ignores any proxy
    name_socks_versions()
    try:
        return httpx2.Client(headers=headers)
    except (ValueError, httpx2.InvalidURL):  # its message would quote the proxy's address
        raise Unavailable("a proxy variable holds no http, https or socks5 URL.") from None


def route_url(base: str, route: str) -> httpx2.URL:
    """Adds the route to the path of an API's base URL, unless it is there already. A query is kept."""
    url = httpx2.URL(base)
    path, mark, query = url.raw_path.decode().partition("?")
    return url.copy_with(raw_path=f"{path.rstrip('/').removesuffix(route)}{route}{mark}{query}".encode())


def is_loopback(host: str) -> bool:
    """Tells whether the host is this machine, by a reserved name or by what it resolves to."""
    if f".{host.lower().rstrip('.')}".endswith(".localhost"):
        return True
    with suppress(OSError, ValueError):
        return all(_is_loopback_address(str(found[4][0])) for found in socket.getaddrinfo(host, None))
    return False


def bypass_proxies_if_loopback(host: str) -> None:
    """Keeps other libraries' clients from sending a proxy their requests for this machine."""
    if (proxies := getproxies()) and is_loopback(host):
        os.environ["no_proxy"] = f"{proxies.get('no', '')},{host}"


def name_socks_versions() -> None:
    """Rewrites a proxy's `socks://`, which desktops export and httpx refuses, as `socks5://`."""
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy") and value.lower().startswith("socks://"):
            os.environ[name] = f"socks5://{value.partition('://')[2]}"


def _is_loopback_address(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        address = address.ipv4_mapped or address
    return address.is_loopback or address.is_unspecified
