"""Games for the shared writer: any encoder-decoder, a decoder-only model or an endpoint."""
