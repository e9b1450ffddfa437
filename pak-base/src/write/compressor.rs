//! Compressing files on every core, ahead of the writer, which takes them in table order.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Read};
use std::sync::Mutex;
use std::thread;

use super::{Compression, Input, NewFile, Row, Source, Writer};
use crate::codec::{Codec, Encoder};
use crate::error::Result;
use crate::format::Extent;
use crate::progress::Meter;
use crate::sys;

/// The most original bytes that are worked on at once. It bounds the memory used.
const BATCH_SIZE: u64 = if cfg!(test) { 600_000 } else { 128 << 20 };

/// Writes the rows whose source is [`Source::Compress`]. The bytes that it writes depend only on the
/// files and the options, and not on the number of threads.
pub(super) struct Compressor<'a> {
    compression: &'a Compression,
    /// The files to compress, each with its row, in the order of the table.
    files: Vec<(usize, NewFile<'a>)>,
    /// The files of the latest batch that are yet to be written, by row.
    ready: HashMap<usize, Ready<'a>>,
}

/// A file as it will be stored.
struct Ready<'a> {
    bytes: Cow<'a, [u8]>,
    codec: Option<Codec>,
    crc: u32,
}

impl<'a> Compressor<'a> {
    pub fn new(compression: &'a Compression, rows: &[Row<'a>]) -> Self {
        let files = rows.iter().enumerate().filter_map(|(at, row)| match row.source {
            Source::Compress(file) => Some((at, file)),
            _ => None,
        });
        Self { compression, files: files.collect(), ready: HashMap::new() }
    }

    /// Writes `file`, which is that of `row`, compressed if that saves enough.
    pub fn add(
        &mut self,
        row: usize,
        file: NewFile<'a>,
        writer: &mut Writer<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Extent> {
        if file.size > BATCH_SIZE {
            return self.stream(file, writer, meter);
        }
        if !self.ready.contains_key(&row) {
            self.ready = self.compress_batch(self.batch_from(row), meter)?;
        }
        let Ready { bytes, codec, crc } = self.ready.remove(&row).expect("a batch's first row");
        let mut rest = &*bytes;
        let span = writer
            .append(&mut |buffer| rest.read(buffer).map_err(|cause| file.read_error(cause)))?;
        writer.keep(Extent { size: file.size, crc, codec, ..span })
    }

    /// The files from `first` on that fit in a batch, and at least that one.
    fn batch_from(&self, first: usize) -> Vec<(usize, NewFile<'a>)> {
        let mut total = 0u64;
        let files =
            self.files[self.files.partition_point(|&(row, _)| row < first)..].iter().copied();
        files
            .take_while(|&(row, file)| {
                total = total.saturating_add(file.size);
                row == first || total <= BATCH_SIZE
            })
            .collect()
    }

    fn compress_batch(
        &self,
        mut batch: Vec<(usize, NewFile<'a>)>,
        meter: &mut Meter<'_>,
    ) -> Result<HashMap<usize, Ready<'a>>> {
        // Start with the largest files, so that no thread is still busy with one at the end.
        crate::sort::by(&mut batch, |a, b| b.1.size.cmp(&a.1.size));
        let threads = thread::available_parallelism().map_or(1, usize::from).min(batch.len());
        let (queue, meter) = (Mutex::new(batch.into_iter()), Mutex::new(meter));
        let done = Mutex::new(Ok(HashMap::new()));
        let next = || sys::lock(&queue).next().filter(|_| sys::lock(&done).is_ok());
        let work = || {
            while let Some((row, file)) = next() {
                let report = |count: usize| match sys::lock(&done).is_ok() {
                    true => sys::lock(&meter).advance(file.name, count as u64),
                    // Another thread's error is the one reported, so any will do to stop this one.
                    false => Err(file.changed()),
                };
                let ready = self.prepare(file, &report);
                match (&mut *sys::lock(&done), ready) {
                    (Ok(done), Ok(ready)) => drop(done.insert(row, ready)),
                    (done @ Ok(_), Err(error)) => *done = Err(error),
                    (Err(_), _) => {}
                }
            }
        };
        thread::scope(|scope| {
            for _ in 1..threads {
                // Where threads cannot be started, this one does it all.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        done.into_inner().expect("the scope passes on any panic")
    }

    fn prepare(
        &self,
        file: NewFile<'a>,
        report: &dyn Fn(usize) -> Result<()>,
    ) -> Result<Ready<'a>> {
        let Compression { codec, level, .. } = *self.compression;
        let original = load(file)?;
        let (mut encoder, mut bytes) = (Encoder::new(codec, level, file.size), Vec::new());
        for chunk in original.chunks(Encoder::CHUNK) {
            encoder.push(chunk, &mut bytes);
            report(chunk.len())?;
        }
        bytes.shrink_to_fit();
        let crc = encoder.crc();
        Ok(if saves_enough(file.size, bytes.len() as u64) {
            Ready { bytes: bytes.into(), codec: Some(codec), crc }
        } else {
            Ready { bytes: original, codec: None, crc }
        })
    }

    /// Compresses straight into the archive, and starts again if that gained too little.
    fn stream(
        &self,
        file: NewFile<'_>,
        writer: &mut Writer<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Extent> {
        let Compression { codec, level, .. } = *self.compression;
        let (mut source, mut encoder) = (file.open()?, Encoder::new(codec, level, file.size));
        let (mut chunk, mut pending) = (vec![0; Encoder::CHUNK], Vec::new());
        let span = writer.append(&mut |buffer| {
            while pending.is_empty() && encoder.wanted() > 0 {
                let chunk = &mut chunk[..encoder.wanted()];
                match source.read_exact(chunk) {
                    Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                        return Err(file.changed());
                    }
                    other => other.map_err(|cause| file.read_error(cause))?,
                }
                encoder.push(chunk, &mut pending);
                meter.advance(file.name, chunk.len() as u64)?;
            }
            let count = pending.as_slice().read(buffer).map_err(|cause| file.read_error(cause))?;
            pending.drain(..count);
            Ok(count)
        })?;
        file.check_size(
            file.size + source.read(&mut [0]).map_err(|cause| file.read_error(cause))? as u64,
        )?;
        if saves_enough(file.size, span.stored) {
            let (crc, codec) = (encoder.crc(), Some(codec));
            return writer.keep(Extent { size: file.size, crc, codec, ..span });
        }

        writer.take_back();
        // These bytes have been counted, but the callback may still want to cancel.
        file.add_to(writer, &mut |_| meter.advance(file.name, 0))
    }
}

/// Reads all of `file` into memory, unless it is there already.
fn load(file: NewFile<'_>) -> Result<Cow<'_, [u8]>> {
    if let Input::Bytes(bytes) = file.input {
        return Ok(bytes.into());
    }
    let mut bytes = Vec::with_capacity(file.size as usize + 1);
    file.open()?.read_to_end(&mut bytes).map_err(|cause| file.read_error(cause))?;
    file.check_size(bytes.len() as u64).map(|()| bytes.into())
}

/// Saving less than a twentieth of a file is not worth decompressing it at every read.
fn saves_enough(size: u64, stored: u64) -> bool {
    stored <= size - size.div_ceil(20)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_streamed_file_is_stored_as_one_in_a_batch_would_be() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = |size, most| (0..size).map(|_| rng.u8(..=most)).collect::<Vec<_>>();
        let files = [random(400_000, 3), random(700_000, 3), random(700_000, 255), random(99, 255)];
        for &codec in Codec::ALL.iter().filter(|codec| codec.is_available()) {
            let compression = Compression { codec, level: 1, store: Vec::new() };
            let compressor = Compressor::new(&compression, &[]);
            let codecs = files.each_ref().map(|bytes| {
                let size = bytes.len() as u64;
                let file = NewFile { name: "", input: Input::Bytes(bytes), size };
                let mut archive = Vec::new();
                let mut writer = Writer::new(&mut archive, Path::new(""), 16);
                let streamed = compressor.stream(file, &mut writer, &mut Meter::default()).unwrap();
                writer.write_table(&[]).unwrap();
                let batched = compressor.prepare(file, &|_| Ok(())).unwrap();
                assert_eq!((streamed.codec, streamed.crc), (batched.codec, batched.crc));
                assert!(
                    archive[streamed.offset as usize..][..streamed.stored as usize]
                        == *batched.bytes
                );
                streamed.codec
            });
            assert_eq!(codecs, [Some(codec), Some(codec), None, None]);
        }
    }
}
