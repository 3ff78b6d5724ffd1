"""Finding a mail address's servers: by preset, by the domain's DNS records, or by custom."""

from collections.abc import Callable

from deskhand_tools.accounts import presets
from deskhand_tools.accounts.server import Security, Server
from deskhand_tools.errors import ToolError

# Takes a name and "MX" or "SRV", and gives hosts with their ports, the preferred first.
Lookup = Callable[[str, str], list[tuple[str, int]]]

LOOKUP_SECONDS = 4.0
# RFC 6186 and RFC 8314.
IMAP_SERVICES = (("_imaps", Security.TLS, 993), ("_imap", Security.STARTTLS, 143))
SMTP_SERVICES = (("_submissions", Security.TLS, 465), ("_submission", Security.STARTTLS, 587))


def dns_lookup(name: str, kind: str) -> list[tuple[str, int]]:
    import dns.exception
    import dns.resolver

    try:
        records = sorted(dns.resolver.resolve(name, kind, lifetime=LOOKUP_SECONDS))
    except dns.exception.DNSException:
        return []
    hosts = ((r.exchange, 25) if kind == "MX" else (r.target, r.port) for r in records)
    return [(str(host).rstrip(".").lower(), port) for host, port in hosts]


def discover(address: str, lookup: Lookup = dns_lookup) -> tuple[list[Server], list[Server]]:
    """The IMAP servers to try, and the SMTP servers."""
    domain = address.rpartition("@")[2].lower()
    preset = presets.for_address(address)
    hosts = [] if preset or domain in presets.MICROSOFT_DOMAINS else lookup(domain, "MX")
    names = [domain, *(host for host, _ in hosts[:1])]
    if any(within(name, presets.MICROSOFT_DOMAINS) for name in names):
        raise ToolError(presets.MICROSOFT_NOTICE, command_hint=presets.USE_CONNECT)
    preset = preset or (hosting(hosts[0][0]) if hosts else None)
    if preset and preset.imap and preset.smtp:
        return [preset.imap], [preset.smtp]
    return candidates(domain, "imap", lookup), candidates(domain, "smtp", lookup)


def hosting(exchanger: str) -> presets.Preset | None:
    """The provider that receives mail there. The longest match wins: AOL's is inside Yahoo's."""
    known = {domain: preset for preset in presets.PRESETS for domain in preset.exchangers}
    matching = [domain for domain in known if within(exchanger, (domain,))]
    return known[max(matching, key=len)] if matching else None


def candidates(domain: str, protocol: str, lookup: Lookup) -> list[Server]:
    """The servers to try, within the user's domain only, since DNS answers can be forged."""
    services = IMAP_SERVICES if protocol == "imap" else SMTP_SERVICES
    announced = [
        Server(host, port, security)
        for service, security, _ in services
        for host, port in lookup(f"{service}._tcp.{domain}", "SRV")
        if within(host, (domain,))
    ]
    return announced or [
        Server(f"{prefix}.{domain}", port, security)
        for prefix in (protocol, "mail")
        for _, security, port in services
    ]


def within(host: str, domains: tuple[str, ...]) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)
