//! Checks the embedded archive and writes it to standard output, so that targets can be compared.

#![cfg_attr(target_os = "none", no_std, no_main)]

#[cfg(not(any(target_os = "none", target_family = "wasm")))]
fn main() -> std::io::Result<()> {
    std::io::Write::write_all(&mut std::io::stdout(), platform_probe::checked_archive())
}

#[cfg(target_family = "wasm")]
#[allow(unsafe_code)]
fn main() {
    #[link(wasm_import_module = "node")]
    unsafe extern "C" {
        /// Supplied by `run-wasm.mjs`.
        safe fn print(bytes: *const u8, len: usize);
    }
    let archive = platform_probe::checked_archive();
    print(archive.as_ptr(), archive.len());
}

/// A Cortex-M program with no allocator and no C library. qemu's user mode serves its two Linux
/// system calls, so it runs without a board.
#[cfg(target_os = "none")]
#[allow(unsafe_code)]
mod bare {
    const EXIT: usize = 1;
    const WRITE: usize = 4;

    #[unsafe(no_mangle)]
    extern "C" fn _start() -> ! {
        let archive = platform_probe::checked_archive();
        system_call(WRITE, [1, archive.as_ptr().expose_provenance(), archive.len()]);
        exit(0)
    }

    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
        exit(101)
    }

    fn exit(status: usize) -> ! {
        loop {
            system_call(EXIT, [status, 0, 0]);
        }
    }

    fn system_call(number: usize, [a, b, c]: [usize; 3]) {
        // SAFETY: Neither call writes to memory. The number goes in r7, which is the frame pointer
        // and so cannot be an operand; it is put back.
        unsafe {
            core::arch::asm!(
                "push {{r7}}", "mov r7, {number}", "svc 0", "pop {{r7}}",
                number = in(reg) number, inout("r0") a => _, in("r1") b, in("r2") c,
            );
        }
    }
}
