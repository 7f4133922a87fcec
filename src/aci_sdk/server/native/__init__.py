"""The routes that `aci.Gateway` calls."""
