"""How JAX is set up for a command. A precision or a cache that the user has chosen stays."""

from pathlib import Path


def configure_jax(compilations: Path) -> None:
    import jax  # kept out of `hil check`

    jax.config.update("jax_cpu_enable_async_dispatch", False)  # every result is wanted at once
    if not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", str(compilations))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.05)
    # A recent GPU would round each factor to 10 bits. A CPU does not, and the setting can slow it down.
    if jax.default_backend() != "cpu" and not jax.config.values["jax_default_matmul_precision"]:
        jax.config.update("jax_default_matmul_precision", "highest")
