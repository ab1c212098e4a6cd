"""Two-flux optics of scattering layers (Kubelka-Munk), with Saunderson's boundaries."""

import numpy as np

from instruments.readings import Floats

DIFFUSE_INTERNAL_REFLECTANCE = 0.6  # Saunderson's value for an index near 1.5
LEAST_DIFFUSENESS = 0.2  # assumed: a clear pellet's curved faces trap some light too


def fresnel_reflectance(refractive_index: float) -> float:
    return ((refractive_index - 1) / (refractive_index + 1)) ** 2


def kubelka_munk(absorption: Floats, scattering: Floats, thickness: Floats | float) -> tuple[Floats, Floats]:
    """Reflectance and transmittance of a slab with no boundaries, for the two-flux K and S."""
    depth = np.maximum(np.sqrt(absorption * (absorption + 2 * scattering)) * thickness, 1e-9)
    # In terms of tanh(x) / x and exp(-x), which stay finite from a clear slab to an opaque one.
    effective_thickness = np.tanh(depth) / depth * thickness
    denominator = 1 + (absorption + scattering) * effective_thickness
    sech = 2 * np.exp(-depth) / (1 + np.exp(-2 * depth))
    return scattering * effective_thickness / denominator, sech / denominator


def over(reflectance: Floats, transmittance: Floats, backing: Floats | float) -> Floats:
    """Reflectance of a symmetric layer on a backing, with all the bounces between the two."""
    return reflectance + transmittance**2 * backing / (1 - reflectance * backing)


def pellet(
    absorption_per_cm: Floats, scattering_per_cm: Floats, thickness_cm: Floats, refractive_index: float
) -> tuple[Floats, Floats]:
    """Reflectance from inside a pellet, and its transmittance. Its outer face adds Fresnel's reflectance."""
    outer = fresnel_reflectance(refractive_index)
    diffuseness = 1 - (1 - LEAST_DIFFUSENESS) * np.exp(-scattering_per_cm * thickness_cm)
    inner = outer + (DIFFUSE_INTERNAL_REFLECTANCE - outer) * diffuseness
    # Diffuse light crosses a layer on paths twice as long as a beam's.
    reflectance, transmittance = kubelka_munk(absorption_per_cm * (1 + diffuseness), scattering_per_cm, thickness_cm)
    with_far_face = over(reflectance, transmittance, inner)
    through_both_faces = (1 - outer) * (1 - inner) / (1 - inner * with_far_face)
    return through_both_faces * with_far_face, through_both_faces * transmittance / (1 - inner * reflectance)


def among_neighbours(reflectance: Floats, recaptured: float) -> Floats:
    """Reflectance of a rough bed, in which a fraction of the light that leaves one pellet strikes another."""
    return (1 - recaptured) * reflectance / (1 - recaptured * reflectance)
