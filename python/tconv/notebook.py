"""How flame graphs are shown in a notebook."""
import html


def in_frame(page: bytes) -> str:
    """A page in a frame, in which its script can reach nothing of the notebook's."""
    return (f'<iframe title="Flame graph" sandbox="allow-scripts" style="width:100%;height:640px;border:0" '
            f'srcdoc="{html.escape(page.decode())}"></iframe>')
