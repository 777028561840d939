"""Speed, measured beside a peer in the same run. See docs/contributor/performance.md."""
