//! Owning a folder: keeping other users out of it, and showing that its owner is alive.
//!
//! The owner shows that with a *mark* in the folder: something that the system itself releases when
//! the process ends, however it ends. A process id would not do, as ids are reused and differ between
//! containers.

pub(super) use self::system::{OwnerMark, create_private, is_own_folder, is_owner_dead};

/// The mark's name in its folder.
pub(super) const MARK: &str = "owner";
/// Its name while it is being made.
pub(super) const UNFINISHED_MARK: &str = "owner~";

/// The mark is a bound socket. Nothing is ever sent to it, but connecting is refused once it has
/// been closed. A file lock would need Rust 1.89, or `libc`, which adds a tenth to a cold build.
#[cfg(unix)]
mod system {
    use std::fs::{self, DirBuilder, File, Metadata};
    use std::io;
    use std::os::fd::{AsRawFd, OwnedFd};
    use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt};
    use std::os::unix::net::{SocketAddr, UnixDatagram};
    use std::path::Path;
    use std::sync::OnceLock;

    use super::{MARK, UNFINISHED_MARK};

    pub struct OwnerMark {
        _bound: UnixDatagram,
    }

    impl OwnerMark {
        pub fn new(folder: &Path) -> io::Result<Self> {
            // Binding creates the file a moment before it answers, and in that moment the owner
            // would look dead. So the socket is bound under another name.
            let bound = at_address(folder, UNFINISHED_MARK, UnixDatagram::bind_addr)?;
            fs::rename(folder.join(UNFINISHED_MARK), folder.join(MARK))?;
            Ok(Self { _bound: bound })
        }
    }

    pub fn is_owner_dead(folder: &Path) -> bool {
        let connect = |address: &SocketAddr| UnixDatagram::unbound()?.connect_addr(address);
        fs::symlink_metadata(folder.join(MARK)).is_ok_and(|mark| mark.file_type().is_socket())
            && at_address(folder, MARK, connect)
                .is_err_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused)
    }

    /// Calls `act` with the socket address of `name` in `folder`.
    fn at_address<T>(
        folder: &Path,
        name: &str,
        act: fn(&SocketAddr) -> io::Result<T>,
    ) -> io::Result<T> {
        if let Ok(address) = SocketAddr::from_pathname(folder.join(name)) {
            return act(&address);
        }
        // An address holds about 100 bytes. On Linux, any open folder has a short path too.
        let open = File::open(folder)?;
        act(&SocketAddr::from_pathname(format!("/proc/self/fd/{}/{name}", open.as_raw_fd()))?)
    }

    pub fn create_private(path: &Path) -> io::Result<()> {
        DirBuilder::new().mode(0o700).create(path)
    }

    pub fn is_own_folder(metadata: &Metadata) -> bool {
        static USER: OnceLock<Option<u32>> = OnceLock::new();
        // The standard library has no `geteuid`, but a new socket belongs to whoever made it.
        let user = USER.get_or_init(|| {
            let socket = OwnedFd::from(UnixDatagram::unbound().ok()?);
            Some(File::from(socket).metadata().ok()?.uid())
        });
        metadata.is_dir() && user.is_none_or(|user| user == metadata.uid())
    }
}

/// The mark is a file held open, which nobody else can open meanwhile. Who may enter the folder is
/// inherited from its parent, and each user has a temporary folder of their own.
#[cfg(not(unix))]
mod system {
    use std::fs::{self, File, Metadata, OpenOptions};
    use std::io;
    use std::path::Path;

    use super::MARK;

    pub struct OwnerMark {
        _open: File,
    }

    impl OwnerMark {
        pub fn new(folder: &Path) -> io::Result<Self> {
            Ok(Self { _open: unshared()?.create_new(true).open(folder.join(MARK))? })
        }
    }

    pub fn is_owner_dead(folder: &Path) -> bool {
        unshared().and_then(|options| options.open(folder.join(MARK))).is_ok()
    }

    fn unshared() -> io::Result<OpenOptions> {
        #[cfg(windows)]
        return Ok(std::os::windows::fs::OpenOptionsExt::share_mode(
            File::options().write(true),
            0,
        )
        .clone());
        #[cfg(not(windows))]
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn create_private(path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }

    pub fn is_own_folder(metadata: &Metadata) -> bool {
        metadata.is_dir()
    }
}
