"""Finding pictures, and turning them into PNG. Pillow says what each should show."""

import struct

import numpy as np
import pytest
from pictures import Look, dds, decode, encode, fbx_wearing, noise, obj_wearing, psd

RGBA, RGB, BLOCKS = noise(), noise(channels=3), noise(6, 16, 1).tobytes()


def bc7_blocks():
    """Random ones, 1,024 in each layout, which is enough to meet every partition."""
    blocks = noise(8, 1024, 16)
    for layout in range(8):
        blocks[layout, :, 0] = (blocks[layout, :, 0] | 1) << layout
    return blocks.tobytes()


def tga_from_the_right(**options):
    data = bytearray(encode(RGB, "TGA", **options))
    data[17] |= 0x10
    return bytes(data)


def bmp(header_size, depth, color_count, gap=0):
    """8 by 4 texels, the last of which have the palette's last colour."""
    sides = "2H" if header_size == 12 else "2I"
    header = struct.pack(f"<I{sides}2H", header_size, 8, 4, 1, depth).ljust(header_size, b"\0")
    header += noise(1, color_count, 3 if header_size == 12 else 4).tobytes() + bytes(gap)
    rows = noise(4, max(depth, 4), 1)
    rows[-1] = 255
    return struct.pack("<2s8xI", b"BM", 14 + len(header)) + header + rows.tobytes()


PICTURES = {
    "plain.tga": encode(RGBA, "TGA"),
    "packed.TGA": encode(RGB, "TGA", compression="tga_rle", orientation=1),
    "grey.tga": encode(RGB[..., 0], "TGA"),
    "leftward.tga": tga_from_the_right(),
    "leftward-packed.tga": tga_from_the_right(compression="tga_rle", orientation=1),
    **{f"os2-{depth}.bmp": bmp(12, depth, 2**depth) for depth in (1, 4, 8)},
    "os2-24.bmp": bmp(12, 24, 0),
    "os2-later.bmp": bmp(64, 8, 256),
    "gap.bmp": bmp(40, 24, 0, gap=2),
    "plain.bmp": encode(RGB, "BMP"),
    "palette.bmp": encode(RGB[..., 0], "BMP"),
    "misnamed.png": encode(RGB, "BMP"),
    "flat.psd": psd(RGB),
    "plain.dds": encode(RGBA, "DDS"),
    **{f"{code.decode()}.dds": dds(code, BLOCKS) for code in (b"DXT1", b"DXT3", b"DXT5", b"ATI1")},
    "bc7.dds": dds(b"DX10", bc7_blocks(), 256, 512, dxgi=98),
    "dx10.dds": dds(b"DX10", RGBA.tobytes(), dxgi=28),
}


def wearing(folder, name, data):
    (folder / name).write_bytes(data)
    return obj_wearing(folder, f"map_Kd {name}")


@pytest.mark.parametrize("name", PICTURES)
def test_each_kind_of_picture_keeps_its_texels(meshkiln, tmp_path, name):
    look = Look(meshkiln, wearing(tmp_path, name, PICTURES[name]))
    rounding = 1 if name[0].isupper() else 0
    assert np.abs(look.texels() - decode(PICTURES[name])).max() <= rounding
    assert not look.warnings


@pytest.mark.parametrize(("code", "x", "y"), [(b"ATI2", 204, 128), (b"BC5S", 76, 0)])
def test_a_two_channel_normal_map_gets_its_third(meshkiln, tmp_path, code, x, y):
    block = bytes([x, x] + [0] * 6 + [y, y] + [0] * 6)
    texels = Look(meshkiln, wearing(tmp_path, "n.dds", dds(code, block, 4, 4))).texels()
    assert np.abs(texels - (204, 128, 229, 255)).max() <= 1


@pytest.mark.parametrize("packed", [False, True])
def test_a_mask_saved_in_a_psd_leaves_its_colours_alone(meshkiln, tmp_path, packed):
    assert np.array_equal(Look(meshkiln, wearing(tmp_path, "a.psd", psd(RGBA, packed))).texels(), RGBA)


def test_a_jpeg_as_an_opacity_map(meshkiln, tmp_path):
    data = encode(RGB[..., 0], "JPEG")
    (tmp_path / "a.jpg").write_bytes(data)
    model = obj_wearing(tmp_path, "map_d a.jpg")
    assert np.abs(Look(meshkiln, model).texels()[..., 3] - decode(data)[..., 0]).max() <= 2
    too_many_codes = b"\xff\xc4" + struct.pack(">H", 19 + 4080) + b"\0" + b"\xff" * 16 + bytes(4080)
    (tmp_path / "a.jpg").write_bytes(data[:2] + too_many_codes + data[2:])
    assert "is dropped: it is damaged" in Look(meshkiln, model).warnings


def test_padding_is_not_taken_for_alpha(meshkiln, tmp_path):
    data = encode(RGBA * (1, 1, 1, 0), "TGA")
    assert (Look(meshkiln, wearing(tmp_path, "a.tga", data)).texels()[..., 3] == 255).all()


@pytest.mark.parametrize("extension", ["gltf", "fbx", "obj", "x"])
def test_every_format_gets_a_png(meshkiln, tmp_path, extension):
    meshkiln("convert", wearing(tmp_path, "skin.tga", PICTURES["plain.tga"]), "-o", f"out/m.{extension}")
    assert not list(tmp_path.glob("out/*.tga"))
    assert np.array_equal(decode((tmp_path / "out/skin.png").read_bytes()), RGBA)
    assert np.array_equal(Look(meshkiln, f"out/m.{extension}").texels(), RGBA)


@pytest.mark.parametrize("target", ["unity", "unreal"])
def test_kits_get_a_png(meshkiln, tmp_path, target):
    meshkiln("bake", wearing(tmp_path, "skin.psd", PICTURES["flat.psd"]), "--target", target, "-o", "out")
    (picture,) = tmp_path.glob("out/**/*.color0.png")
    assert np.array_equal(decode(picture.read_bytes())[..., :3], RGB)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (PICTURES["plain.tga"][:140], "ends early"),
        (PICTURES["DXT5.dds"][:-1], "ends early"),
        (dds(b"DXT1", BLOCKS, 2**32 - 1, 2**32 - 1), "ends early"),
        (dds(b"DX10", BLOCKS, dxgi=95), "it is a DDS, but"),
        (struct.pack("<2xB9x2H2B", 10, 30000, 30000, 32, 0) + bytes(200), "--limit-inflated-bytes"),
        (encode(RGB, "TIFF"), "it is not a PNG"),
        (PICTURES["os2-8.bmp"][:100], "it is damaged"),
        (PICTURES["os2-8.bmp"][:-9], "ends early"),
    ],
    ids=range(8),
)
def test_a_picture_that_cannot_be_read_costs_one_warning(meshkiln, tmp_path, data, cause):
    look = Look(meshkiln, wearing(tmp_path, "skin.tga", data))
    assert "baseColorTexture" not in look.material
    assert cause in look.warnings and look.warnings.count("skin.tga") == 1


@pytest.mark.parametrize("reference", ["skin.psd", "..\\work\\SKIN.psd", "C:\\art\\skin.tif"])
def test_an_export_stands_in_for_a_working_file(meshkiln, tmp_path, reference):
    (tmp_path / "Textures").mkdir()
    (tmp_path / "Textures/skin.bmp").write_bytes(PICTURES["plain.bmp"])
    (tmp_path / "Textures/skin.png").write_bytes(encode(RGBA))
    look = Look(meshkiln, fbx_wearing(tmp_path, {"DiffuseColor": reference}))
    assert np.array_equal(look.texels(), RGBA) and "skin.png' stands in" in look.warnings


@pytest.mark.parametrize(("other", "doubtful"), [("..\\head\\a.png", True), ("C:\\art\\Body\\a.png", False)])
def test_two_references_that_land_on_one_file(meshkiln, tmp_path, other, doubtful):
    (tmp_path / "body").mkdir()
    (tmp_path / "body/a.png").write_bytes(encode(RGB))
    look = Look(meshkiln, fbx_wearing(tmp_path, {"DiffuseColor": "..\\body\\a.png", "EmissiveColor": other}))
    assert ("are both taken to be" in look.warnings) == doubtful


def test_an_fbx_name_in_a_legacy_encoding(meshkiln, tmp_path):
    (tmp_path / "皮肤.png").write_bytes(encode(RGBA))
    model = fbx_wearing(tmp_path, {"DiffuseColor": "皮肤.png".encode("gbk").decode(errors="surrogateescape")})
    assert "--text-encoding" in Look(meshkiln, model).warnings
    assert np.array_equal(Look(meshkiln, model, "--text-encoding", "GBK").texels(), RGBA)
