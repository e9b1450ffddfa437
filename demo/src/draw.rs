//! Turning a scene into text.

use bstpak::{Origin, OriginKind};

use crate::scene::{Object, Request, Scene};

/// The size of the picture in pixels. A character cell holds two pixels, one above the other.
const WIDTH: usize = 72;
const HEIGHT: usize = 52;

/// The colour of a pixel and its nearness to the viewer, or `None` if nothing covers it.
type Pixel = Option<([u8; 3], f32)>;

pub fn frame(scene: &Scene, in_colour: bool) -> String {
    let mut pixels = [[None; WIDTH]; HEIGHT];
    scene.objects.iter().for_each(|object| paint(object, &mut pixels));
    let mut lines = Vec::new();
    for rows in pixels.chunks(2) {
        let cell = if in_colour { coloured_cell } else { plain_cell };
        lines.push((0..WIDTH).map(|x| cell(rows[0][x], rows[1][x])).collect());
    }
    lines.push(String::new());
    lines
        .extend(scene.tracks.iter().map(|(kind, levels)| format!("{kind:9} {}", waveform(levels))));
    lines.push(format!("\n{:9} {:11} {:21} LAYER", "KIND", "ASKED FOR", "FOUND"));
    lines.extend(scene.requests.iter().map(|request| table_row(request, in_colour)));
    lines.join("\n") + "\n"
}

/// Paints the triangles in an isometric view, by testing the pixels around each.
fn paint(Object { mesh, texture, glows }: &Object, pixels: &mut [[Pixel; WIDTH]; HEIGHT]) {
    for triangle in mesh.indices.chunks_exact(3) {
        let corners = [0, 1, 2].map(|corner| triangle[corner] as usize);
        let [xs, ys, zs] = [0, 1, 2].map(|axis| corners.map(|at| mesh.positions[3 * at + axis]));
        let [us, vs] =
            [0, 1].map(|axis| corners.map(|at| *mesh.texcoords.get(2 * at + axis).unwrap_or(&0.)));
        let columns = [0, 1, 2].map(|at| WIDTH as f32 / 2. + xs[at] - zs[at]);
        let rows = [0, 1, 2].map(|at| 18. + (xs[at] + zs[at]) / 2. - ys[at]);
        let is_flat = |values: [f32; 3]| values == [values[0]; 3];
        let light = if *glows || is_flat(ys) {
            1.
        } else if is_flat(zs) {
            0.85
        } else {
            0.6
        };

        for (row, column) in pixel_range(rows, HEIGHT)
            .flat_map(|row| pixel_range(columns, WIDTH).map(move |column| (row, column)))
        {
            let (dx, dy) =
                (columns.map(|x| x - column as f32 - 0.5), rows.map(|y| y - row as f32 - 0.5));
            // The weights are the pixel's barycentric coordinates. All are positive in the triangle.
            let areas = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| dx[a] * dy[b] - dx[b] * dy[a]);
            let weights = areas.map(|area| area / areas.iter().sum::<f32>());
            let blend = |values: [f32; 3]| (0..3).map(|at| weights[at] * values[at]).sum::<f32>();
            let (pixel, nearness) = (&mut pixels[row][column], blend(xs) + blend(ys) + blend(zs));
            if weights.iter().all(|&weight| weight >= 0.)
                && pixel.is_none_or(|(_, old)| nearness > old)
            {
                let colour = texture.sample(blend(us), blend(vs));
                *pixel = Some((colour.map(|part| (f32::from(part) * light) as u8), nearness));
            }
        }
    }
}

/// The pixels that a triangle with these coordinates can touch along one axis.
fn pixel_range([a, b, c]: [f32; 3], limit: usize) -> std::ops::Range<usize> {
    a.min(b).min(c) as usize..(a.max(b).max(c).ceil() as usize).min(limit)
}

fn coloured_cell(upper: Pixel, lower: Pixel) -> String {
    let code = |plane, [r, g, b]: [u8; 3]| format!("\x1b[{plane};2;{r};{g};{b}m");
    match (upper, lower) {
        (Some((upper, _)), Some((lower, _))) => code(38, upper) + &code(48, lower) + "▀\x1b[m",
        (Some((upper, _)), None) => code(38, upper) + "▀\x1b[m",
        (None, Some((lower, _))) => code(38, lower) + "▄\x1b[m",
        (None, None) => " ".to_owned(),
    }
}

fn plain_cell(upper: Pixel, lower: Pixel) -> String {
    let brightness =
        |(colour, _): ([u8; 3], f32)| colour.map(usize::from).iter().sum::<usize>() / 3;
    upper.or(lower).map_or(' ', |pixel| char::from(b".:-=+*#@"[brightness(pixel) / 32])).to_string()
}

fn waveform(levels: &[f32]) -> String {
    let bar = |part: &[f32]| {
        let peak = part.iter().copied().fold(0., f32::max);
        ['▁', '▂', '▃', '▄', '▅', '▆', '▇'][(peak.min(1.) * 6.) as usize]
    };
    levels.chunks(levels.len().div_ceil(WIDTH - 10).max(1)).map(bar).collect()
}

fn table_row(Request { kind, asked, found, origin }: &Request, in_colour: bool) -> String {
    let row = format!("{kind:9} {asked:11} {found:21} {}", layer_name(origin));
    if in_colour && !is_built_in(origin) { format!("\x1b[1;36m{row}\x1b[m") } else { row }
}

/// Whether the layer is the game's own assets, rather than a patch or a mod.
pub fn is_built_in(origin: &Origin) -> bool {
    matches!(origin.kind(), OriginKind::Embedded | OriginKind::SourceDir)
}

/// A shorter name than the one that an [`Origin`] displays as, which has the whole path.
pub fn layer_name(origin: &Origin) -> String {
    let file_name = origin.path().and_then(|path| path.file_name()).unwrap_or_default();
    match origin.kind() {
        OriginKind::Embedded => "embedded".to_owned(),
        OriginKind::SourceDir => "asset folder (debug build)".to_owned(),
        OriginKind::PakFile => format!("pack {file_name:?}"),
        OriginKind::ZipFile => format!("zip {file_name:?}"),
        _ => format!("folder {file_name:?}"),
    }
}
