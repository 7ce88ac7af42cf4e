"""Each page's class, imported only when it is asked for."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ui.lesion.quick import QuickAnalysis
    from ui.models.page import ModelsPage
    from ui.registry.page import RegistryPage
    from ui.workspace.page import WorkspacePage


def quick_analysis() -> type[QuickAnalysis]:
    from ui.lesion.quick import QuickAnalysis

    return QuickAnalysis


def workspace() -> type[WorkspacePage]:
    from ui.workspace.page import WorkspacePage

    return WorkspacePage


def registry() -> type[RegistryPage]:
    from ui.registry.page import RegistryPage

    return RegistryPage


def models() -> type[ModelsPage]:
    from ui.models.page import ModelsPage

    return ModelsPage
