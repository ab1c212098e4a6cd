import jax
import numpy as np
import pytest

from algorithms.cache import open_cache


@pytest.mark.parametrize(
    ("backend", "chosen", "used"), [("gpu", None, "HIGHEST"), ("gpu", "high", "HIGH"), ("cpu", None, "DEFAULT")]
)
def test_products_on_a_gpu_have_full_precision_unless_the_user_chose_another(monkeypatch, backend, chosen, used):
    monkeypatch.setattr(jax, "default_backend", lambda: backend)
    before = jax.config.values["jax_default_matmul_precision"]
    jax.config.update("jax_default_matmul_precision", chosen)
    try:
        open_cache()
        assert f"[{used}, {used}]" in jax.jit(lambda x: x @ x).lower(np.eye(2)).as_text()
    finally:
        jax.config.update("jax_default_matmul_precision", before)
