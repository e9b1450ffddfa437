//! Building an index. The macro runs this unoptimised, so the loops are kept bare.

use byteorder::{ByteOrder, LE};

use super::{BUCKET_SIZE, FINGERPRINT, FOLDER, ROW, fingerprint, fold, hash, homes};

/// How many slots one insertion may displace before the table counts as too full.
const PATIENCE: u64 = 500;

/// Builds an index from a table's names, in table order.
pub struct Builder<'a> {
    seed: u64,
    /// One for each file and folder.
    slots: Vec<u64>,
    rows: u64,
    /// The folder of the latest name, with its slash.
    folder: &'a [u8],
}

impl<'a> Builder<'a> {
    /// Starts an index whose names are hashed with `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed, slots: Vec::new(), rows: 0, folder: &[] }
    }

    /// Adds the next row, and the folders that it is the first to imply.
    pub fn push(&mut self, name: &'a [u8], is_dir: bool) {
        let mut folder_len = name.len();
        while folder_len > 0 && name[folder_len - 1] != b'/' {
            folder_len -= 1;
        }
        let folder = &name[..folder_len];
        if folder != self.folder {
            for end in crate::name::new_folder_ends(self.folder, folder) {
                self.push_slot(&folder[..end], FOLDER);
            }
            self.folder = folder;
        }
        self.push_slot(name, if is_dir { FOLDER } else { 0 });
        self.rows += 1;
    }

    fn push_slot(&mut self, name: &[u8], kind: u64) {
        self.slots.push(fingerprint(hash(name, self.seed)) | kind | self.rows);
    }

    /// A word for each file and folder so far, whose top 40 bits are those of its hash.
    pub fn hashes(&self) -> &[u64] {
        &self.slots
    }

    /// The bytes of the index.
    pub fn finish(self) -> Vec<u8> {
        // Four fifths full. Insertion starts to fail near nine tenths.
        let mut count = self.slots.len() * 5 / 8 + 1;
        loop {
            let buckets = &mut vec![[0; 2]; count][..];
            if self.slots.iter().all(|&slot| insert(buckets, slot)) {
                let mut bytes = vec![0; count * BUCKET_SIZE];
                LE::write_u64_into(buckets.as_flattened(), &mut bytes);
                return bytes;
            }
            count += count / 8 + 1;
        }
    }
}

/// Returns `false`, having lost a slot, if there is no room.
fn insert(buckets: &mut [[u64; 2]], mut slot: u64) -> bool {
    let mut displaced = 0;
    while displaced < PATIENCE {
        let (first, second) = homes(slot & FINGERPRINT, buckets.len());
        let places = [(first, 0), (second, 0), (first, 1), (second, 1)];
        let mut at = 0;
        while at < places.len() {
            let held = &mut buckets[places[at].0][places[at].1];
            // No table has room for five equal fingerprints, and one is enough to start a search.
            if *held == 0 || *held & !ROW == slot & !ROW {
                *held = slot;
                return true;
            }
            at += 1;
        }
        displaced += 1;
        let (bucket, side) = places[fold(slot ^ displaced, !0 / 7) as usize % places.len()];
        (slot, buckets[bucket][side]) = (buckets[bucket][side], slot);
    }
    false
}

#[cfg(test)]
mod tests {
    use super::super::Index;
    use super::*;

    fn index_of(slots: Vec<u64>) -> Vec<u8> {
        Builder { slots, ..Builder::new(0) }.finish()
    }

    #[test]
    fn every_slot_is_found_at_every_size_in_little_room() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in (0..300).chain([50_000]) {
            let hashes: Vec<_> = (0..count).map(|_| rng.u64(..)).collect();
            let buckets =
                index_of((0..).zip(&hashes).map(|(row, &h)| fingerprint(h) | row).collect());
            let index = Index { buckets: &buckets, seed: 0 };
            for (row, &hash) in hashes.iter().enumerate() {
                assert_eq!(index.candidate(hash).unwrap().row, row);
            }
            assert!(index.candidate(rng.u64(..)).is_none() && index.candidate(0).is_none());
            assert!(buckets.len() <= 10 * count + 1024, "{} for {count}", buckets.len());
        }
    }

    #[test]
    fn equal_fingerprints_fit_and_a_file_is_offered_first() {
        let slots = (0..100).map(|row| fingerprint(7 << 40) | (row % 2 * FOLDER) | row);
        let buckets = index_of(slots.collect());
        assert!(!Index { buckets: &buckets, seed: 0 }.candidate(7 << 40).unwrap().is_dir);
    }
}
