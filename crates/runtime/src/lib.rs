//! Launches AMD GPU code objects.
