"""Small programs that differ in one known way, for telling builds apart."""
from harness import Case, address_of, run
from recordings import Recording

FUNCTION = """
.type {0}, @function
{0}: .cfi_startproc
  push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16
  mov %rsp, %rbp; .cfi_def_cfa_register %rbp
  .fill {2}, 1, 0x90
  call {1}
  .fill 32 - {2}, 1, 0x90
  .cfi_endproc
.size {0}, . - {0}
"""


class BuildCase(Case):
    def build(self, file, leaf="leaf", lead=8, flags=("-static",), identity="sha1"):
        """main calls outer, which calls inner, which calls the leaf, each after `lead` bytes."""
        names = ["main", "outer", "inner", leaf]
        source = f'.ident "{leaf}"; .globl main'  # A linker leaves symbols out of the build id.
        source += "".join(FUNCTION.format(name, callee, lead) for name, callee in zip(names, names[1:] + [leaf]))
        path = self.folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        run("gcc", "-nostdlib", *flags, f"-Wl,-e,main,--build-id={identity},-z,noexecstack",
            "-x", "assembler", "-", "-o", path, input=source)
        return path

    @staticmethod
    def sample(recording, program, leaf="leaf", lead=8, base=0):
        after_call = 4 + lead + 5
        recording.chain(*(base + address_of(program, name) + after_call for name in (leaf, "inner", "outer", "main")))

    def record(self, program, leaf="leaf", name="perf.data", **options):
        recording = Recording()
        recording.load(program, **options)
        self.sample(recording, program, leaf)
        return recording.save(self.folder / name)


def whole(leaf="leaf"):
    return ("main", "outer", "inner", leaf)


def unnamed(file="app"):
    return (f"[{file}]",) * 4
