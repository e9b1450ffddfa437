//! Compressing files on every core, ahead of the writer, which takes them in table order.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Mutex;
use std::thread;

use super::plan::changed;
use super::{Compression, Input, Job, Memo, Outcome, Writer};
use crate::codec::{Codec, Encoder};
use crate::error::{Context, Result};
use crate::format::Extent;
use crate::progress::Meter;
use crate::sys;

/// The most original bytes that are worked on at once. It bounds the memory used.
const BATCH_SIZE: u64 = if cfg!(test) { 600_000 } else { 128 << 20 };

/// Adds the files that are worth trying to compress. What it writes follows from the jobs and the
/// options alone.
pub struct Compressor<'a> {
    compression: &'a Compression,
    jobs: Vec<Option<Job<'a>>>,
    memo: Option<&'a dyn Memo>,
    /// The rest of the latest batch, by row.
    ready: HashMap<usize, Ready<'a>>,
}

/// A file as it will be stored.
struct Ready<'a> {
    bytes: Cow<'a, [u8]>,
    codec: Option<Codec>,
    crc: u32,
}

impl<'a> Compressor<'a> {
    /// `jobs` has an item for each row of the table.
    pub fn new(
        compression: &'a Compression,
        jobs: Vec<Option<Job<'a>>>,
        memo: Option<&'a dyn Memo>,
    ) -> Self {
        Self { compression, jobs, memo, ready: HashMap::new() }
    }

    /// Adds the file in `row`, compressed or not. `None` if that row has no job.
    pub fn add(
        &mut self,
        row: usize,
        writer: &mut Writer<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Extent>> {
        let Some(job) = self.jobs[row] else { return Ok(None) };
        // A memo needs all of a file at once, and its owner has accepted the cost.
        if job.size > BATCH_SIZE && self.memo.is_none() {
            return self.stream(job, writer, meter).map(Some);
        }
        if !self.ready.contains_key(&row) {
            self.ready = self.run(self.batch_from(row), meter)?;
        }
        let Ready { bytes, codec, crc } = self.ready.remove(&row).expect("a batch's first row");
        let mut rest = &*bytes;
        let span = writer.append(&mut |buffer| rest.read(buffer).context("read", job.path()))?;
        writer.keep(Extent { size: job.size, crc, codec, ..span }).map(Some)
    }

    /// The jobs from `first` on that fit in a batch, and at least that one.
    fn batch_from(&self, first: usize) -> Vec<(usize, Job<'a>)> {
        let mut total = 0u64;
        let jobs = (first..).zip(&self.jobs[first..]).filter_map(|(row, job)| Some((row, (*job)?)));
        jobs.take_while(|&(row, job)| {
            total = total.saturating_add(job.size);
            row == first || total <= BATCH_SIZE
        })
        .collect()
    }

    fn run(
        &self,
        mut batch: Vec<(usize, Job<'a>)>,
        meter: &mut Meter<'_>,
    ) -> Result<HashMap<usize, Ready<'a>>> {
        // The largest first, so that no thread is left with one at the end.
        batch.sort_by_key(|(_, job)| Reverse(job.size));
        let threads = thread::available_parallelism().map_or(1, usize::from).min(batch.len());
        let (queue, meter) = (Mutex::new(batch.into_iter()), Mutex::new(meter));
        let done = Mutex::new(Ok(HashMap::new()));
        let next = || sys::lock(&queue).next().filter(|_| sys::lock(&done).is_ok());
        let work = || {
            while let Some((row, job)) = next() {
                let report = |count: usize| match sys::lock(&done).is_ok() {
                    true => sys::lock(&meter).advance(job.name, count as u64),
                    // Another thread's error is the one reported, so any will do to stop this one.
                    false => Err(changed(job.path())),
                };
                let ready = self.prepare(job, &report);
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

    fn prepare(&self, job: Job<'a>, report: &dyn Fn(usize) -> Result<()>) -> Result<Ready<'a>> {
        let Compression { codec, level, .. } = *self.compression;
        let original = job.load()?;
        let compress = || {
            let (mut encoder, mut bytes) = (Encoder::new(codec, level, job.size), Vec::new());
            for chunk in original.chunks(Encoder::CHUNK) {
                encoder.push(chunk, &mut bytes);
                report(chunk.len())?;
            }
            bytes.shrink_to_fit();
            let compressed = job.gains_enough(bytes.len() as u64).then_some(bytes);
            Ok(Outcome { crc: encoder.crc(), compressed })
        };
        let Outcome { crc, compressed } = match self.memo {
            Some(memo) => memo.obtain(&original, &compress)?,
            None => compress()?,
        };
        Ok(match compressed {
            Some(bytes) => Ready { bytes: bytes.into(), codec: Some(codec), crc },
            None => Ready { bytes: original, codec: None, crc },
        })
    }

    /// Compresses straight into the archive, and starts again if that gained too little.
    fn stream(
        &self,
        job: Job<'_>,
        writer: &mut Writer<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<Extent> {
        let Compression { codec, level, .. } = *self.compression;
        let (mut source, mut encoder) = (job.open()?, Encoder::new(codec, level, job.size));
        let (mut chunk, mut pending) = (vec![0; Encoder::CHUNK], Vec::new());
        let span = writer.append(&mut |buffer| {
            while pending.is_empty() && encoder.wanted() > 0 {
                let chunk = &mut chunk[..encoder.wanted()];
                match source.read_exact(chunk) {
                    Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                        return Err(changed(job.path()));
                    }
                    other => other.context("read", job.path())?,
                }
                encoder.push(chunk, &mut pending);
                meter.advance(job.name, chunk.len() as u64)?;
            }
            let count = pending.as_slice().read(buffer).context("read", job.path())?;
            pending.drain(..count);
            Ok(count)
        })?;
        job.check_size(job.size + source.read(&mut [0]).context("read", job.path())? as u64)?;
        if job.gains_enough(span.stored) {
            let (crc, codec) = (encoder.crc(), Some(codec));
            return writer.keep(Extent { size: job.size, crc, codec, ..span });
        }

        writer.take_back();
        let mut source = job.open()?;
        let extent = writer.add(&mut |buffer| {
            // These bytes have been counted, but the callback may still want to cancel.
            meter.advance(job.name, 0)?;
            source.read(buffer).context("read", job.path())
        })?;
        job.check_size(extent.size).map(|()| extent)
    }
}

impl<'a> Job<'a> {
    /// What errors call it.
    fn path(&self) -> &'a Path {
        match self.input {
            Input::Path(path) => path,
            Input::Bytes(_) => Path::new(self.name),
        }
    }

    fn open(&self) -> Result<Box<dyn Read + 'a>> {
        Ok(match self.input {
            Input::Bytes(bytes) => Box::new(bytes),
            // One byte more than expected shows growth, without following it forever.
            Input::Path(path) => {
                Box::new(File::open(path).context("read", path)?.take(self.size.saturating_add(1)))
            }
        })
    }

    fn load(&self) -> Result<Cow<'a, [u8]>> {
        if let Input::Bytes(bytes) = self.input {
            return Ok(bytes.into());
        }
        let mut bytes = Vec::with_capacity(self.size as usize + 1);
        self.open()?.read_to_end(&mut bytes).context("read", self.path())?;
        self.check_size(bytes.len() as u64).map(|()| bytes.into())
    }

    fn check_size(&self, found: u64) -> Result<()> {
        if found == self.size { Ok(()) } else { Err(changed(self.path())) }
    }

    /// Under a twentieth is not worth a copy at every read.
    fn gains_enough(&self, stored: u64) -> bool {
        stored <= self.size - self.size.div_ceil(20)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Header;

    struct Forgetful;

    impl Memo for Forgetful {
        fn obtain(&self, _: &[u8], compress: &dyn Fn() -> Result<Outcome>) -> Result<Outcome> {
            compress()
        }
    }

    #[test]
    fn a_streamed_file_is_stored_as_one_in_a_batch_would_be() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = |size, most| (0..size).map(|_| rng.u8(..=most)).collect::<Vec<_>>();
        let files = [random(400_000, 3), random(700_000, 3), random(700_000, 255), random(99, 255)];
        let jobs = files.iter().map(|bytes| {
            Some(Job { name: "", input: Input::Bytes(bytes), size: bytes.len() as u64 })
        });
        for &codec in Codec::ALL.iter().filter(|codec| codec.is_available()) {
            let compression = Compression { codec, level: 1, store: Vec::new() };
            let [streamed, batched] = [None, Some(&Forgetful as &dyn Memo)].map(|memo| {
                let mut bytes = Vec::new();
                let mut writer = Writer::new(&mut bytes, Path::new(""), 16, Header::SIZE as u64);
                let mut compressor = Compressor::new(&compression, jobs.clone().collect(), memo);
                let extents = [0, 1, 2, 3].map(|row| {
                    compressor.add(row, &mut writer, &mut Meter::default()).unwrap().unwrap()
                });
                writer.finish(&[]).unwrap();
                (extents, bytes)
            });
            assert_eq!(streamed.0.map(|file| file.codec), [Some(codec), Some(codec), None, None]);
            assert!(streamed == batched);
        }
    }
}
