"""Modules that a release's users import from where they no longer are. Our own code uses the new names."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# A package's row covers the modules inside it.
MOVED = {
    "policy.agent": "policy.dialogue",
    "policy.env.paper": "policy.research.paper.env",
    "policy.env.paper_customer": "policy.research.paper.customer",
    "policy.env.paper_demonstrator": "policy.research.paper.demonstrator",
    "policy.evaluation.multiwoz": "policy.research.multiwoz.evaluation",
    "policy.multiwoz": "policy.research.multiwoz",
    "policy.paper": "policy.research.paper",
    "policy.training.multiwoz": "policy.research.multiwoz.training",
}


class MovedModules:
    """Gives the very same module under its old name, so that classes and patches are shared."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        for old, new in MOVED.items():
            if f"{name}.".startswith(f"{old}."):
                return ModuleSpec(name, self, loader_state=new + name.removeprefix(old))  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        sys.modules[module.__name__] = import_module(module.__spec__.loader_state)
