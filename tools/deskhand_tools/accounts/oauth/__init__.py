"""Signing in with OAuth 2, in the system's browser (RFC 8252).

An *issuer* is a provider's sign-in service. A *client* is the registration that lets Deskhand use
it. A *grant* is what one sign-in leaves: the tokens, which the accounts of one address share.
"""
