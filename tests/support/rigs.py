"""Small rigged models for the dressing tests, with a skinning of their own to compare poses against."""

import copy
import json
import struct
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

# Role, parent and place of a humanoid's bones, in a T, on the left. The spine is added between hips and neck.
ARM = [
    ("clavicle", "chest", (0.03, 1.44, 0.01)),
    ("upper", "clavicle", (0.19, 1.43, -0.02)),
    ("fore", "upper", (0.46, 1.43, -0.03)),
    ("hand", "fore", (0.71, 1.43, -0.02)),
    ("index", "hand", (0.81, 1.43, 0.01)),
]
LEG = [
    ("thigh", "hips", (0.1, 0.93, 0)),
    ("shin", "thigh", (0.1, 0.52, 0.01)),
    ("foot", "shin", (0.1, 0.09, -0.03)),
    ("toe", "foot", (0.1, 0.02, 0.11)),
]


def sided(left, right, prefix=""):
    """Names from patterns in which @ stands for the side."""
    return lambda pattern, side: prefix + pattern.replace("@", left if side == "L" else right)


# For each scheme: how sides are spelt; hips, spine..., neck and head; then ARM and LEG.
SCHEMES = {
    "mixamo": (
        sided("Left", "Right", "mixamorig:"),
        "Hips,Spine,Spine1,Spine2,Neck,Head",
        "@Shoulder,@Arm,@ForeArm,@Hand,@HandIndex1,@UpLeg,@Leg,@Foot,@ToeBase",
    ),
    "unreal": (
        sided("l", "r"),
        "pelvis,spine_01,spine_02,spine_03,neck_01,head",
        "clavicle_@,upperarm_@,lowerarm_@,hand_@,index_01_@,thigh_@,calf_@,foot_@,ball_@",
    ),
    "biped": (
        sided("L", "R", "Bip01 "),
        "Pelvis,Spine1,Spine2,Neck,Head",
        "@ Clavicle,@ UpperArm,@ Forearm,@ Hand,@ Finger1,@ Thigh,@ Calf,@ Foot,@ Toe0",
    ),
    "rigify": (
        sided("L", "R"),
        "spine,spine.001,spine.002,spine.003,spine.004,spine.006",
        "shoulder.@,upper_arm.@,forearm.@,hand.@,f_index.01.@,thigh.@,shin.@,foot.@,toe.@",
    ),
    "vroid": (
        sided("L", "R", "J_Bip_"),
        "C_Hips,C_Spine,C_Chest,C_UpperChest,C_Neck,C_Head",
        "@_Shoulder,@_UpperArm,@_LowerArm,@_Hand,@_Index1,@_UpperLeg,@_LowerLeg,@_Foot,@_ToeBase",
    ),
    "mmd": (
        sided("左", "右"),
        "センター,上半身,上半身2,首,頭",
        "@肩,@腕,@ひじ,@手首,@人指\uff11,@足,@ひざ,@足首,@つま先",
    ),
    "cc": (
        sided("L", "R", "CC_Base_"),
        "Hip,Waist,Spine01,Spine02,NeckTwist01,Head",
        "@_Clavicle,@_Upperarm,@_Forearm,@_Hand,@_Index1,@_Thigh,@_Calf,@_Foot,@_ToeBase",
    ),
    "daz": (
        sided("l", "r"),
        "hip,abdomenLower,abdomenUpper,chestLower,chestUpper,neckLower,head",
        "@Collar,@ShldrBend,@ForearmBend,@Hand,@Index1,@ThighBend,@Shin,@Foot,@Toe",
    ),
    "mpfb": (
        sided("L", "R"),
        "root,spine04,spine03,spine02,neck01,head",
        "shoulder01.@,upperarm01.@,lowerarm01.@,wrist.@,finger2-1.@,upperleg01.@,lowerleg01.@,foot.@,toe1-1.@",
    ),
    "cats": (
        lambda pattern, side: pattern.replace("@", {"L": "Left", "R": "Right"}[side]).replace("#", side),
        "Hips,Spine,Chest,Neck,Head",
        "@ shoulder,@ arm,@ elbow,@ wrist,IndexFinger1_#,@ leg,@ knee,@ ankle,@ toe",
    ),
}


def matrix(place=(0, 0, 0), degrees=(0, 0, 0), scale=1):
    result = np.eye(4)
    result[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix() * scale
    result[:3, 3] = place
    return result


def moved(transform, points):
    return np.asarray(points, float) @ transform[:3, :3].T + transform[:3, 3]


def gap(a, b):
    """The largest distance from a point of either set to the other set."""
    return max(cKDTree(a).query(b)[0].max(), cKDTree(b).query(a)[0].max())


@dataclass
class Bone:
    name: str | None
    parent: str | None
    bind: np.ndarray  # in the world
    is_joint: bool = True


@dataclass
class Mesh:
    name: str
    points: np.ndarray
    triangles: np.ndarray
    roles: list | None = None  # the bone of each point; None for no skin
    parent: str | None = None
    morphs: dict = field(default_factory=dict)  # name: one offset for all points
    material: dict | None = None


class Model:
    """Bones go by their role, parents first. A pose maps roles to world-space moves about the bone."""

    def __init__(self):
        self.bones, self.meshes, self.clips = {}, [], []
        self.rest = {}
        self.joint_order = None

    def copy(self):
        return copy.deepcopy(self)

    def add(self, role, parent, place, name=None):
        self.bones[role] = Bone(name or role, parent, matrix(place))
        return self

    def insert(self, role, parent, children, place, name=None):
        """A bone between `parent` and some of its children."""
        items = list(self.bones.items())
        at = 0 if parent is None else list(self.bones).index(parent) + 1
        self.bones = dict([*items[:at], (role, Bone(name or role, parent, matrix(place))), *items[at:]])
        for child in children:
            self.bones[child].parent = role
        return self

    def keep(self, wanted):
        self.bones = {role: bone for role, bone in self.bones.items() if wanted(role)}
        for bone in self.bones.values():
            bone.parent = bone.parent if bone.parent in self.bones else None
        return self

    def place(self, role):
        return self.bones[role].bind[:3, 3]

    def marked(self, name="markers", size=0.02, roles=None):
        """Adds a lopsided triangle on each joint, which shows where the joint is and how it is turned."""
        roles = roles or [role for role, bone in self.bones.items() if bone.is_joint]
        corners = size * np.array([[1, 0, 0], [0, 2, 0], [0, 0, 3]])
        points = np.concatenate([self.place(role) + corners for role in roles])
        self.meshes.append(
            Mesh(name, points, np.arange(len(points)).reshape(-1, 3), np.repeat(roles, 3).tolist())
        )
        return self

    def transformed(self, transform):
        for bone in self.bones.values():
            bone.bind = transform @ bone.bind
        for mesh in self.meshes:
            mesh.points = moved(transform, mesh.points)
        return self

    def with_other_axes(self, seed):
        for index, bone in enumerate(self.bones.values()):
            bone.bind[:3, :3] = Rotation.random(random_state=seed + index).as_matrix()
        return self

    def bound_in(self, pose):
        """Makes `pose` the bind pose."""
        for mesh in self.meshes:
            mesh.points = self.skin(mesh, pose)
        for role, world in self.worlds(pose).items():
            self.bones[role].bind = world
        return self

    def worlds(self, pose):
        carriers, result = {None: np.eye(4)}, {}
        for role, bone in self.bones.items():
            pivot = matrix(self.place(role))
            carriers[role] = carriers[bone.parent] @ pivot @ pose.get(role, np.eye(4)) @ np.linalg.inv(pivot)
            result[role] = carriers[role] @ bone.bind
        return result

    def skin(self, mesh, pose):
        worlds = self.worlds(pose)
        carriers = {role: worlds[role] @ np.linalg.inv(bone.bind) for role, bone in self.bones.items()}
        roles = mesh.roles or [mesh.parent] * len(mesh.points)
        return np.array(
            [moved(carriers.get(r, np.eye(4)), p) for r, p in zip(roles, mesh.points, strict=True)]
        )

    def points(self, pose):
        return np.concatenate([self.skin(mesh, pose) for mesh in self.meshes])

    def animated(self, name, *poses, weights=None, interpolation="LINEAR", scales=False):
        """Adds a clip with a pose each second. `weights` drive the first mesh's morphs."""
        self.clips.append((name, poses, weights, interpolation, scales))
        return self

    def save(self, path):
        path.write_bytes(Writer(self).glb())
        return path


def humanoid(scheme="unreal"):
    spell, trunk, limbs = SCHEMES[scheme]
    hips, *spine, neck, head = (spell(name, "L") for name in trunk.split(","))
    model = Model().add("hips", None, (0, 0.95, 0), hips)
    for index, name in enumerate(spine):
        role = "chest" if index == len(spine) - 1 else f"spine{index}"
        model.add(role, list(model.bones)[-1], (0, 1.05 + 0.25 * index / (len(spine) - 1), 0), name)
    model.add("neck", "chest", (0, 1.5, -0.02), neck).add("head", "neck", (0, 1.6, 0), head)
    for side, mirror in (("L", 1), ("R", -1)):
        for (role, parent, (x, y, z)), pattern in zip(ARM + LEG, limbs.split(","), strict=True):
            above = parent if parent in ("hips", "chest") else parent + side
            model.add(role + side, above, (mirror * x, y, z), spell(pattern, side))
    return model


STRIDE = {
    "hips": matrix((0.1, -0.05, 0.4), (5, 20, 0)),
    "chest": matrix(degrees=(15, -30, 5)),
    "head": matrix(degrees=(0, 40, 10)),
    "upperL": matrix(degrees=(20, 10, -60)),
    "foreL": matrix(degrees=(0, -70, 0)),
    "handL": matrix(degrees=(30, 0, 10)),
    "upperR": matrix(degrees=(0, 35, 50)),
    "thighL": matrix(degrees=(-40, 0, 5)),
    "shinL": matrix(degrees=(55, 0, 0)),
    "thighR": matrix(degrees=(25, 0, 0)),
    "footR": matrix(degrees=(20, 0, 0)),
}
A_POSE = {"upperL": matrix(degrees=(0, 0, -45)), "upperR": matrix(degrees=(0, 0, 45))}


def tube(name, radius, bottom, top, rings=12, **fields):
    """Open at both ends, around the Y axis."""
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    points = [
        (radius * np.sin(a), y, radius * np.cos(a)) for y in np.linspace(bottom, top, rings) for a in angles
    ]
    quads = [(16 * r + k, 16 * r + (k + 1) % 16) for r in range(rings - 1) for k in range(16)]
    triangles = [corners for a, b in quads for corners in ((a, b, b + 16), (a, b + 16, a + 16))]
    return Mesh(name, np.array(points), np.array(triangles), **fields)


def loose(*meshes):
    model = Model()
    model.meshes = list(meshes)
    return model


def posed_points(meshkiln, *words):
    meshkiln("pose", *words, "-o", "posed.obj")
    lines = (meshkiln.folder / "posed.obj").read_text().splitlines()
    return np.array([line.split()[1:4] for line in lines if line.startswith("v ")], float)


def read_document(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def targets(report):
    """Source to target, from the output of `dress --json`."""
    return {bone["source"]: bone["target"] for pairing in report["pairings"] for bone in pairing["bones"]}


class Writer:
    def __init__(self, model):
        self.model, self.binary = model, b""
        self.index = {role: i for i, role in enumerate(model.bones)}
        self.tables = {}

    def push(self, table, item):
        self.tables.setdefault(table, []).append(item)
        return len(self.tables[table]) - 1

    def accessor(self, values, kind, dtype="<f4"):
        array = np.asarray(values, dtype)
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": array.nbytes}
        self.binary += array.tobytes() + bytes(-array.nbytes % 4)
        rows = array.reshape(-1, {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[kind])
        spec = {"bufferView": self.push("bufferViews", view), "type": kind, "count": len(rows)}
        spec |= {"componentType": 5126 if dtype == "<f4" else 5123}
        return self.push("accessors", spec | {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()})

    def locals(self, pose):
        worlds = self.model.worlds(pose) | {None: np.eye(4)}
        return [self.split(np.linalg.inv(worlds[b.parent]) @ worlds[r]) for r, b in self.model.bones.items()]

    @staticmethod
    def split(local):
        scale = np.linalg.norm(local[:3, :3], axis=0)
        rotation = Rotation.from_matrix(local[:3, :3] / scale).as_quat()
        return {"translation": local[:3, 3].tolist(), "rotation": rotation.tolist(), "scale": scale.tolist()}

    def add_node(self, node, name, parent):
        index = self.push("nodes", node | ({"name": name} if name else {}))
        if parent is not None:
            self.tables["nodes"][self.index[parent]].setdefault("children", []).append(index)

    def add_mesh(self, mesh):
        bones = self.model.bones
        attributes = {"POSITION": self.accessor(mesh.points, "VEC3")}
        node = self.split(np.linalg.inv(bones[mesh.parent].bind)) if mesh.parent else {}
        if mesh.roles:
            joints = self.model.joint_order or [role for role, bone in bones.items() if bone.is_joint]
            attributes["JOINTS_0"] = self.accessor(
                [(joints.index(r), 0, 0, 0) for r in mesh.roles], "VEC4", "<u2"
            )
            attributes["WEIGHTS_0"] = self.accessor([(1, 0, 0, 0)] * len(mesh.roles), "VEC4")
            binds = self.accessor([np.linalg.inv(bones[role].bind).T for role in joints], "MAT4")
            skin = {"joints": [self.index[role] for role in joints], "inverseBindMatrices": binds}
            node["skin"] = self.push("skins", skin)
        primitive = {"attributes": attributes, "indices": self.accessor(mesh.triangles, "SCALAR", "<u2")}
        if mesh.morphs:
            offsets = [np.tile(offset, (len(mesh.points), 1)) for offset in mesh.morphs.values()]
            primitive["targets"] = [{"POSITION": self.accessor(offset, "VEC3")} for offset in offsets]
        if mesh.material:
            primitive["material"] = self.push("materials", mesh.material)
        node["mesh"] = self.push(
            "meshes", {"primitives": [primitive], "extras": {"targetNames": list(mesh.morphs)}}
        )
        self.add_node(node, mesh.name, mesh.parent)

    def add_clip(self, name, poses, weights, interpolation, scales):
        times, keys = self.accessor(range(len(poses)), "SCALAR"), [self.locals(pose) for pose in poses]
        tracks = [
            (node, path, self.accessor([key[node][path] for key in keys], kind))
            for node in self.index.values()
            for path, kind in (("translation", "VEC3"), ("rotation", "VEC4"), ("scale", "VEC3"))[: 2 + scales]
        ]
        if weights:
            tracks.append((len(self.index), "weights", self.accessor(weights, "SCALAR")))
        samplers = [
            {"input": times, "output": output, "interpolation": interpolation} for *_, output in tracks
        ]
        channels = [
            {"sampler": i, "target": {"node": n, "path": path}} for i, (n, path, _) in enumerate(tracks)
        ]
        self.push("animations", {"name": name, "samplers": samplers, "channels": channels})

    def glb(self):
        for bone, local in zip(self.model.bones.values(), self.locals(self.model.rest), strict=True):
            self.add_node(local, bone.name, bone.parent)
        for mesh in self.model.meshes:
            self.add_mesh(mesh)
        for clip in self.model.clips:
            self.add_clip(*clip)
        children = {child for node in self.tables["nodes"] for child in node.get("children", [])}
        self.push("scenes", {"nodes": [i for i in range(len(self.tables["nodes"])) if i not in children]})
        self.push("buffers", {"byteLength": len(self.binary)})
        text = json.dumps({"asset": {"version": "2.0"}, "scene": 0, **self.tables}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.binary), b"BIN") + self.binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
