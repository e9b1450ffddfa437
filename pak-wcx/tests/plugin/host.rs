//! A host. It shares no declaration with the plugin: names, numbers and offsets are the SDK's.

use std::cell::{Cell, RefCell};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::{CStr, c_char};
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::ptr;
use std::sync::LazyLock;

use libloading::Library;

pub const E_END_ARCHIVE: i32 = 10;
pub const E_BAD_DATA: i32 = 12;
pub const E_BAD_ARCHIVE: i32 = 13;
pub const E_UNKNOWN_FORMAT: i32 = 14;
pub const E_EOPEN: i32 = 15;
pub const E_ECREATE: i32 = 16;
pub const E_SMALL_BUF: i32 = 20;
pub const E_EABORTED: i32 = 21;
pub const E_NO_FILES: i32 = 22;
pub const E_NOT_SUPPORTED: i32 = 24;

pub const PK_SKIP: i32 = 0;
pub const PK_TEST: i32 = 1;
pub const PK_EXTRACT: i32 = 2;

pub const PK_PACK_MOVE_FILES: i32 = 1;
pub const PK_PACK_SAVE_PATHS: i32 = 2;
pub const PK_PACK_ENCRYPT: i32 = 4;

/// `tHeaderDataExW` without padding, which is the least that a host provides.
const PACKED_HEADER_LEN: usize = 5176 + size_of::<usize>();

type Text = *const u16;
type ProcessDataProc = extern "system" fn(Text, i32) -> i32;

thread_local! {
    /// Each name and count that the progress bar was given.
    pub static PROGRESS: RefCell<Vec<(String, i32)>> = const { RefCell::new(Vec::new()) };
    /// The user presses Cancel once this many bytes have been reported.
    pub static CANCEL_AT: Cell<usize> = const { Cell::new(usize::MAX) };
    /// The text of the message boxes shown.
    pub static MESSAGES: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Cargo leaves the library beside the test's executable or, in its newer layout, in the `out`
/// folder of another of the package's units.
fn library_for(test: &Path) -> PathBuf {
    let name = format!("{DLL_PREFIX}pak_wcx{DLL_SUFFIX}");
    let beside = test.with_file_name(&name);
    if beside.exists() {
        return beside;
    }
    let units = test.ancestors().nth(3).unwrap().read_dir().unwrap();
    let built = units.filter_map(|unit| {
        let library = unit.ok()?.path().join("out").join(&name);
        Some((library.metadata().ok()?.modified().ok()?, library))
    });
    built.max().unwrap_or_else(|| panic!("no {name} was built for {}", test.display())).1
}

static PLUGIN: LazyLock<Library> = LazyLock::new(|| {
    let path = library_for(&std::env::current_exe().unwrap());
    let mut startup_info = vec![0u8; 65536];
    let message_box = message_box as extern "system" fn(_, _, _) -> _;
    startup_info[4 + 2 * 16384 + size_of::<usize>()..][..size_of::<usize>()]
        .copy_from_slice(&(message_box as usize).to_ne_bytes());
    // SAFETY: The library runs nothing on loading, and the function has this type in the SDK.
    unsafe {
        let plugin = Library::new(path).unwrap();
        let initialize = plugin.get::<extern "system" fn(*const u8)>(b"ExtensionInitialize");
        initialize.unwrap()(startup_info.as_ptr());
        plugin
    }
});

/// Calls an exported function.
macro_rules! call {
    ($name:ident($($value:expr => $type:ty),*) -> $result:ty) => {{
        type Export = extern "system" fn($($type),*) -> $result;
        // SAFETY: Each use gives the function's type in the SDK.
        let export = *unsafe { PLUGIN.get::<Export>(stringify!($name).as_bytes()) }.unwrap();
        export($($value),*)
    }};
}

extern "system" fn progress(name: Text, bytes: i32) -> i32 {
    // SAFETY: The plugin passes a terminated string.
    let name = from_wide((0..).map(|at| unsafe { *name.add(at) }));
    PROGRESS.with_borrow_mut(|progress| progress.push((name, bytes)));
    (bytes_reported() < CANCEL_AT.get()).into()
}

extern "system" fn message_box(text: *const c_char, _caption: *const c_char, _flags: i32) -> i32 {
    // SAFETY: The plugin passes a terminated string.
    let text = unsafe { CStr::from_ptr(text) };
    MESSAGES.with_borrow_mut(|messages| messages.push_str(&text.to_string_lossy()));
    1
}

pub fn bytes_reported() -> usize {
    PROGRESS.with_borrow(|progress| progress.iter().map(|&(_, bytes)| bytes as usize).sum())
}

/// `name` with this system's separators.
pub fn native(name: &str) -> String {
    name.replace('/', MAIN_SEPARATOR_STR)
}

fn wide(text: impl AsRef<Path>) -> Vec<u16> {
    native(text.as_ref().to_str().unwrap()).encode_utf16().chain([0]).collect()
}

fn wide_list(names: &[&str]) -> Vec<u16> {
    names.iter().flat_map(wide).chain([0]).collect()
}

fn or_null(text: &[u16]) -> Text {
    if text == [0] { ptr::null() } else { text.as_ptr() }
}

fn from_wide(units: impl Iterator<Item = u16>) -> String {
    String::from_utf16_lossy(&units.take_while(|&unit| unit != 0).collect::<Vec<_>>())
}

pub fn set_callbacks(handle: isize) {
    call!(SetChangeVolProcW(handle => isize, 0 => usize) -> ());
    call!(SetProcessDataProcW(handle => isize, progress => ProcessDataProc) -> ());
}

pub fn capabilities() -> i32 {
    call!(GetPackerCaps() -> i32)
}

pub fn can_handle(path: &Path) -> bool {
    call!(CanYouHandleThisFileW(or_null(&wide(path)) => Text) -> i32) != 0
}

pub fn pack_files(pack: &Path, into: &str, from: &Path, list: &[&str], flags: i32) -> i32 {
    set_callbacks(-1);
    only_pack_files(pack, into, from, list, flags)
}

/// Sets no callbacks first.
pub fn only_pack_files(pack: &Path, into: &str, from: &Path, list: &[&str], flags: i32) -> i32 {
    let [pack, into, from] = [wide(pack), wide(into), wide(from.join(""))];
    let list = wide_list(list);
    call!(PackFilesW(
        pack.as_ptr() => Text,
        or_null(&into) => Text,
        from.as_ptr() => Text,
        list.as_ptr() => Text,
        flags => i32
    ) -> i32)
}

pub fn delete_files(pack: &Path, list: &[&str]) -> i32 {
    set_callbacks(-1);
    call!(DeleteFilesW(or_null(&wide(pack)) => Text, wide_list(list).as_ptr() => Text) -> i32)
}

#[derive(Debug)]
pub struct Header {
    pub name: String,
    pub size: u64,
    pub packed_size: u64,
    pub crc: u32,
    pub time: u32,
    pub attributes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Archive(pub isize);

impl Archive {
    pub fn open(path: &Path) -> Result<Self, i32> {
        #[repr(C)]
        struct OpenArchiveData {
            name: Text,
            mode: i32,
            result: i32,
            comment: [usize; 4],
        }
        let name = wide(path);
        let mut data =
            OpenArchiveData { name: or_null(&name), mode: 1, result: 0, comment: [0; 4] };
        match call!(OpenArchiveW(&raw mut data => *mut OpenArchiveData) -> isize) {
            0 => Err(data.result),
            handle => {
                set_callbacks(handle);
                Ok(Self(handle))
            }
        }
    }

    pub fn read_header(self) -> Result<Header, i32> {
        // At an odd address, as a packed record may be.
        let mut buffer = vec![0xAAu8; 1 + PACKED_HEADER_LEN + 16];
        let record = &mut buffer[1..];
        let status = call!(ReadHeaderExW(self.0 => isize, record.as_mut_ptr() => *mut u8) -> i32);
        let (record, beyond) = record.split_at(PACKED_HEADER_LEN);
        assert!(beyond.iter().all(|&byte| byte == 0xAA), "written after Reserved");
        if status != 0 {
            return Err(status);
        }
        assert!(record[4140..].iter().all(|&byte| byte == 0), "not cleared after FileAttr");
        let int = |at: usize| u32::from_ne_bytes(record[at..at + 4].try_into().unwrap());
        let long = |at: usize| u64::from(int(at)) | (u64::from(int(at + 4)) << 32);
        let name = record[2048..4096].chunks(2).map(|unit| u16::from_ne_bytes([unit[0], unit[1]]));
        Ok(Header {
            name: from_wide(name),
            size: long(4108),
            packed_size: long(4100),
            crc: int(4120),
            time: int(4124),
            attributes: int(4136),
        })
    }

    pub fn process(self, operation: i32, folder: impl AsRef<Path>, name: impl AsRef<Path>) -> i32 {
        call!(ProcessFileW(
            self.0 => isize,
            operation => i32,
            or_null(&wide(folder)) => Text,
            or_null(&wide(name)) => Text
        ) -> i32)
    }

    pub fn close(self) -> i32 {
        call!(CloseArchive(self.0 => isize) -> i32)
    }
}

/// Opens `pack`, gives each header to `visit`, and closes it.
pub fn each<T>(pack: &Path, mut visit: impl FnMut(Archive, Header) -> T) -> Vec<T> {
    let archive = Archive::open(pack).unwrap();
    let mut results = Vec::new();
    let end = loop {
        match archive.read_header() {
            Ok(header) => results.push(visit(archive, header)),
            Err(status) => break status,
        }
    };
    assert_eq!((end, archive.close()), (E_END_ARCHIVE, 0));
    results
}

pub fn list(pack: &Path) -> Vec<Header> {
    each(pack, |archive, header| {
        assert_eq!(archive.process(PK_SKIP, "", ""), 0);
        header
    })
}

/// Extracts everything, and returns each item's status.
pub fn extract(pack: &Path, folder: &Path) -> Vec<i32> {
    each(pack, |archive, header| archive.process(PK_EXTRACT, "", folder.join(header.name)))
}
