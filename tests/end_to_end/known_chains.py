"""The call chains of programs/chains.cpp."""

CHAINS = {
    ("main", "work::Box::nest", "work::outer_inline", "work::inner_inline", "work::leaf"),
    ("main", "work::grow", "work::leaf"),
    ("main", "work::sort", "work::compare", "work::leaf"),
    ("main", "work::clock"),
    ("main", "work::interrupt", "work::handler", "work::leaf"),
}
BEGINNINGS = {chain[:end] for chain in CHAINS for end in range(1, len(chain) + 1)}


def own_frames(stack):
    return tuple(name for name in stack if name == "main" or name.startswith("work::"))


def assert_whole(case, counts):
    """Every sample has one of the chains, from `main` on, and every chain occurs."""
    seen = {own_frames(stack) for stack in counts}
    case.assertEqual([stack for stack in counts if own_frames(stack) not in BEGINNINGS], [])
    case.assertEqual(CHAINS - seen, set())
