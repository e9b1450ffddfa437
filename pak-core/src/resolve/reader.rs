//! Streaming a file from any layer.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::time::SystemTime;
use std::{fmt, fs};

use pak_base::codec::Codec;
use pak_base::error::{ErrorKind, Result};
use pak_base::name;
use pak_base::sys::Stat;

use super::Metadata;
use crate::layer::{FileRef, Key, Mounted, Node, Origin};
use crate::read::{Contents, Version};

/// Four times `BufReader`'s default, as each read from an archive on disk takes two system calls.
const BUFFER_SIZE: u64 = 32 << 10;

/// An open file of any layer, with a position of its own. Small reads are buffered.
///
/// A file in a pack that is read in order, from its start to its end, has its CRC checked before
/// its last byte is handed out. A compressed one is decoded as it is read, so seeking in it takes as
/// long as reading up to there: from the start, if that is backwards. `read_to_end` and
/// `read_to_string` keep to [`max_decoded_size`](crate::ResolverBuilder::max_decoded_size).
pub struct AssetReader {
    input: BufReader<Cursor>,
    metadata: Metadata,
    /// The file on disk that holds the bytes, as it was when this was opened.
    stat: Option<Stat>,
    /// The layer that answered, if a resolver was asked.
    layer: Option<Mounted>,
    max_decoded_size: u64,
}

/// An unbuffered position in a file.
struct Cursor {
    contents: Box<dyn Contents>,
    size: u64,
    position: u64,
    /// The CRC of the bytes read so far from the start, and their count. `None` if there is no CRC
    /// to check, or if a decoder checks it.
    checked: Option<(crc32fast::Hasher, u64)>,
}

impl AssetReader {
    pub(crate) fn new(mut contents: Box<dyn Contents>, origin: Origin, limit: u64) -> Result<Self> {
        // This comes first, because an editor may have replaced a loose file since it was found.
        let stat = contents.restat()?;
        Ok(Self { max_decoded_size: limit, ..Self::with_stat(stat, contents, origin) })
    }

    pub(crate) fn in_layer(file: FileRef, layer: &Mounted, limit: u64) -> Result<Self> {
        let origin = file.origin().unwrap_or(&layer.origin).clone();
        let reader = Self::new(file.into_contents(), origin, limit)?;
        Ok(Self { layer: Some(layer.clone()), ..reader })
    }

    fn with_stat(stat: Option<Stat>, contents: Box<dyn Contents>, origin: Origin) -> Self {
        let (info, is_resident) = (contents.info(), contents.resident().is_some());
        let checked =
            (info.crc32.is_some() && !is_resident && !info.is_compressed).then(Default::default);
        let capacity = if is_resident { 0 } else { info.size.min(BUFFER_SIZE) as usize };
        let cursor = Cursor { contents, size: info.size, position: 0, checked };
        let (input, metadata) =
            (BufReader::with_capacity(capacity, cursor), Metadata::new(Some(info), origin));
        Self { input, metadata, stat, layer: None, max_decoded_size: u64::MAX }
    }

    /// The file as it was when opened, and the layer that answered.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The whole file, if it is embedded and not compressed, so that it need not be read.
    pub fn resident(&self) -> Option<&'static [u8]> {
        self.contents().resident()
    }

    /// Whether the file is decoded as it is read, which makes seeking slow.
    pub fn is_compressed(&self) -> bool {
        self.contents().info().is_compressed
    }

    /// If the file is compressed: the codec, and a new reader of the bytes as they are stored. This
    /// takes no feature, and those bytes have no CRC of their own to check.
    ///
    /// A deflate stream becomes a gzip file with a header before it, and the original's CRC-32 and
    /// size after it. A zip's Deflate64 file gives `None`, since no [`Codec`] names that method.
    pub fn stored(&self) -> Option<(Codec, Self)> {
        let (codec, contents) = self.contents().stored()?;
        Some((codec, Self::with_stat(self.stat, contents, self.metadata.origin().clone())))
    }

    /// Opens another file of the layer that this one came from, whatever the layers above it hold.
    /// Use it to find `app.js.br` beside the `app.js` that answered.
    ///
    /// `None` if that layer has no such file, or if no resolver opened this one.
    pub fn open_beside(&self, name: &str) -> Result<Option<Self>> {
        let Some(layer) = &self.layer else { return Ok(None) };
        let Some(Node::File(mut file)) = layer.find(Key::new(&name::normalize(name)?))? else {
            return Ok(None);
        };
        file.open()?.then(|| Self::in_layer(file, layer, self.max_decoded_size)).transpose()
    }

    /// A key for remembering something about the contents. `None` while the file on disk that
    /// holds them has changed so lately that another edit could get the same times.
    ///
    /// ```
    /// # use pak_core as bstpak;
    /// use std::collections::HashMap;
    /// use std::io::read_to_string;
    /// use bstpak::{Mount, Resolver};
    ///
    /// let assets = Resolver::builder().mount(Mount::files([("a.css", "p {}")])).build()?;
    /// let mut cache = HashMap::new();
    ///
    /// let mut file = assets.open("a.css")?;
    /// // Ask before reading, or older bytes could be kept under the version of newer ones.
    /// let version = file.version();
    /// let text = read_to_string(&mut file)?;
    /// file.check_unchanged()?;
    /// cache.extend(version.map(|version| (version, text)));
    ///
    /// assert_eq!(cache[&assets.open("a.css")?.version().unwrap()], "p {}");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn version(&self) -> Option<Version> {
        let version = Version::of(self.contents());
        let Some(stat) = &self.stat else { return Some(version) };
        stat.is_settled(SystemTime::now()).then(|| version.with_stat(stat))
    }

    /// Fails if the bytes have been overwritten on disk since this was opened, so that what has
    /// been read may be a mixture. Replacing a file by renaming does no harm, and nor does editing
    /// a pack; after either change to an archive, this reads the file through to make sure.
    pub fn check_unchanged(&mut self) -> Result<()> {
        let contents = &mut self.input.get_mut().contents;
        let (Some(then), Some(now)) = (self.stat, contents.restat()?) else { return Ok(()) };
        if now == then {
            return Ok(());
        }
        if contents.info().crc32.is_some() {
            contents.stream(&mut Vec::new(), &mut |_| Ok(()))?;
        } else {
            // Renaming another file over this one changes its `Stat` too, but not its bytes.
            let named = contents.path().and_then(|path| fs::metadata(path).ok());
            let is_still_at_its_path =
                named.is_some_and(|named| Stat::new(&named).identity == now.identity);
            if is_still_at_its_path || (now.size, now.modified) != (then.size, then.modified) {
                return Err(contents.error(ErrorKind::Io, "changed while it was being read"));
            }
        }
        self.stat = Some(now);
        Ok(())
    }

    /// How much memory to set aside for reading to the end.
    fn room_for_the_rest(&mut self) -> io::Result<usize> {
        self.contents().check_decoded_size(self.max_decoded_size)?;
        let rest = self.metadata.size().saturating_sub(self.input.stream_position()?);
        let is_untrusted = self.contents().info().is_size_untrusted();
        Ok(if is_untrusted { 0 } else { rest.try_into().unwrap_or(usize::MAX) })
    }

    fn contents(&self) -> &(dyn Contents + 'static) {
        self.input.get_ref().contents.as_ref()
    }
}

impl Read for AssetReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.input.read(buffer)
    }

    fn read_exact(&mut self, buffer: &mut [u8]) -> io::Result<()> {
        self.input.read_exact(buffer)
    }

    fn read_to_end(&mut self, buffer: &mut Vec<u8>) -> io::Result<usize> {
        buffer.try_reserve(self.room_for_the_rest()?)?;
        self.input.read_to_end(buffer)
    }

    fn read_to_string(&mut self, text: &mut String) -> io::Result<usize> {
        text.try_reserve(self.room_for_the_rest()?)?;
        self.input.read_to_string(text)
    }
}

impl Seek for AssetReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let now = self.input.stream_position()?;
        let position = position_after(to, now, self.metadata.size())?;
        // A short step keeps what is buffered.
        match i64::try_from(i128::from(position) - i128::from(now)) {
            Ok(step) if step.unsigned_abs() <= BUFFER_SIZE => self.input.seek_relative(step)?,
            _ => drop(self.input.seek(SeekFrom::Start(position))?),
        }
        Ok(position)
    }
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position;
        let wanted = self.size.saturating_sub(start).min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let count = self.contents.read_at(&mut buffer[..wanted], start)?;
        // A part of a file has no CRC. This comes after the read, or a copy could come in between.
        self.contents.check_not_overwritten()?;
        let end = start + count as u64;
        if let Some((crc, checked)) = &mut self.checked {
            if (start..end).contains(checked) {
                crc.update(&buffer[(*checked - start) as usize..count]);
                *checked = end;
            }
            if *checked == self.size {
                self.contents.check_crc(crc.clone().finalize())?;
            }
        }
        self.position = end;
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = position_after(to, self.position, self.size)?;
        Ok(self.position)
    }
}

fn position_after(to: SeekFrom, now: u64, size: u64) -> io::Result<u64> {
    let position = match to {
        SeekFrom::Start(position) => Some(position),
        SeekFrom::Current(step) => now.checked_add_signed(step),
        SeekFrom::End(step) => size.checked_add_signed(step),
    };
    position
        .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, "cannot seek before the start"))
}

impl fmt::Debug for AssetReader {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = self.input.get_ref().position - self.input.buffer().len() as u64;
        out.debug_struct("AssetReader")
            .field("position", &position)
            .field("metadata", &self.metadata)
            .finish()
    }
}
