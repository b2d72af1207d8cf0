"""The segmental generator of Zhao et al. (2022): model, latents, decoding and knowledge selection."""
