"""Runs inside Blender: each of SCENES fills an empty scene, changes any settings, and says what to select."""

import bpy

SCENES = {}


def scene(make):
    SCENES[make.__name__] = make
    return make


def add(kind, **how):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**how)
    return bpy.context.object


def key(owner, name, **values):
    """Each value is named for its frame, as f3."""
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=int(frame[1:]))


class Nodes:
    """A new material on the object."""

    def __init__(self, thing, name):
        self.material = bpy.data.materials.new(name)
        if bpy.app.version < (5, 0):
            self.material.use_nodes = True
        thing.data.materials.append(self.material)
        self.tree = self.material.node_tree
        self.inputs = self.tree.nodes["Principled BSDF"].inputs
        self.surface = self.tree.nodes["Material Output"].inputs["Surface"]

    def feed(self, socket, kind, output=0, **properties):
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in properties.items():
            setattr(node, name, value)
        self.tree.links.new(node.outputs[output], socket)
        return node


def paint(thing, domain="POINT", kind="FLOAT_COLOR"):
    """Red is x, green is y and alpha is x, each mapped from -1..1 about the object's middle."""
    mesh = thing.data
    points = range(len(mesh.vertices)) if domain == "POINT" else [loop.vertex_index for loop in mesh.loops]
    layer = mesh.color_attributes.new("Paint", kind, domain)
    for item, point in zip(layer.data, points, strict=True):
        x, y, _ = mesh.vertices[point].co
        item.color = ((x + 1) / 2, (y + 1) / 2, 0, (x + 1) / 2)


def emitter(count):
    thing = add("plane", location=(0, 1, 2))
    thing.show_instancer_for_viewport = False
    settings = thing.modifiers.new("Sparks", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_start, settings.frame_end, settings.lifetime = count, 2, 10, 5
    settings.normal_factor, settings.factor_random, settings.size_random = 4, 1, 0.5
    return thing, settings


@scene
def sparks(settings):
    thing, _ = emitter(30)
    Nodes(thing, "Ember").inputs["Base Color"].default_value = (1, 0.25, 0, 1)
    bpy.context.scene.unit_settings.scale_length = 0.5
    return [thing]


@scene
def debris(settings):
    shard = add("cone", vertices=3, location=(9, 9, 9))
    thing, particles = emitter(12)
    particles.render_type, particles.instance_object, particles.particle_size = "OBJECT", shard, 0.2
    particles.use_rotations = particles.use_dynamic_rotation = True
    particles.angular_velocity_factor = 8
    return [thing]


@scene
def wall(settings):
    floor = add("plane", size=20)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    for number in range(6):
        add("ico_sphere", subdivisions=3, radius=0.5, location=(0.4 * number, 0.1 * number, 0.6 + number))
        bpy.ops.rigidbody.object_add()
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 5, 16
    return [thing for thing in bpy.context.scene.objects if thing != floor]


@scene
def shards(settings):
    """One mesh, whose two halves part."""
    thing = add("cube")
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.primitive_cube_add(location=(3, 0, 0))
    bpy.ops.object.mode_set(mode="OBJECT")
    thing.shape_key_add()
    apart = thing.shape_key_add()
    for point in apart.data[8:]:
        point.co.z += 2
    key(apart, "value", f1=0, f12=1)
    settings.pieces, settings.mode = True, "bone"
    return [thing]


@scene
def metaballs(settings):
    bpy.ops.object.metaball_add()
    bpy.context.object.data.resolution = 0.5
    bpy.ops.object.metaball_add()
    key(bpy.context.object, "location", f1=(0, 0, 0), f12=(5, 0, 1))
    return [bpy.context.object]


@scene
def liquid(settings):
    drop = add("ico_sphere", radius=0.5)
    drop.modifiers.new("Fluid", "FLUID").fluid_type = "FLOW"
    drop.modifiers["Fluid"].flow_settings.flow_type = "LIQUID"
    tank = add("cube")
    tank.modifiers.new("Fluid", "FLUID").fluid_type = "DOMAIN"
    domain = tank.modifiers["Fluid"].domain_settings
    domain.domain_type, domain.resolution_max, domain.cache_frame_end = "LIQUID", 12, 12
    domain.use_mesh = domain.use_speed_vectors = True
    domain.cache_directory = settings.folder + "-cache"
    Nodes(tank, "Water").inputs["Base Color"].default_value = (0.1, 0.3, 1, 1)
    return [tank]


@scene
def growing(settings):
    """It gains faces as it turns, mirrored, and its points have a velocity upwards."""
    thing = add("cube", scale=(1, 2, 3))
    thing.scale = (-1, 0.5, 0.25)
    key(thing, "rotation_euler", f1=(0, 0, 0), f12=(0, 0, 3))
    for point in thing.data.attributes.new("velocity", "FLOAT_VECTOR", "POINT").data:
        point.vector = (0, 0, 48)
    thing.modifiers.new("Build", "BUILD").frame_duration = 9
    return [thing]


@scene
def cloud(settings):
    """Geometry nodes make points and cubes of a turning plane."""
    thing = add("plane")
    key(thing, "rotation_euler", f1=(0, 0, 0), f12=(1, 0, 1))
    bpy.ops.node.new_geometry_nodes_modifier()
    tree = thing.modifiers[0].node_group
    source, result = (tree.nodes[f"Group {end}"] for end in ("Input", "Output"))
    points, copies, cube, join = (
        tree.nodes.new(f"GeometryNode{kind}")
        for kind in ("MeshToPoints", "InstanceOnPoints", "MeshCube", "JoinGeometry")
    )
    for start, end in (source, points), (source, copies), (points, join), (copies, join), (join, result):
        tree.links.new(start.outputs[0], end.inputs[0])
    tree.links.new(cube.outputs[0], copies.inputs["Instance"])
    return [thing]


@scene
def blinking(settings):
    lamp, late, unrendered = (add("cube", location=(3 * number, 0, 0)) for number in range(3))
    key(lamp, "hide_viewport", f1=False, f4=True, f8=False)
    key(lamp, "location", f1=(0, 0, 0), f12=(0, 0, 2))
    key(unrendered, "hide_render", f1=False, f10=True)
    key(late, "hide_viewport", f1=True, f6=False)
    settings.collection = bpy.data.collections.new("Lamps")
    for thing in lamp, late, unrendered:
        settings.collection.objects.link(thing)
    return [lamp]


@scene
def fading(settings):
    keyed, tinted, glowing = (add("plane", location=(3 * number, 0, 0)) for number in range(3))
    inputs = Nodes(keyed, "Keyed").inputs
    key(inputs["Base Color"], "default_value", f1=(1, 0, 0, 1), f12=(0, 1, 0, 1))
    key(inputs["Alpha"], "default_value", f1=1, f12=0.25)
    nodes = Nodes(tinted, "Tinted")
    nodes.feed(nodes.inputs["Base Color"], "ObjectInfo", "Color")
    key(tinted, "color", f1=(0, 0, 1, 1), f12=(1, 1, 0, 1))
    nodes = Nodes(glowing, "Glowing")
    key(nodes.feed(nodes.surface, "Emission").inputs["Strength"], "default_value", f1=0, f12=0.5)
    return [keyed, tinted, glowing]


@scene
def looks(settings):
    things = bare, shown, unused, glass, neon, leaf, noisy = [
        add("plane", location=(3 * n, 0, 0)) for n in range(7)
    ]
    paint(bare, "CORNER", "BYTE_COLOR")
    paint(shown)
    paint(unused)
    unused.name = "Unused"
    nodes = Nodes(shown, "Shown")
    nodes.feed(nodes.inputs["Base Color"], "VertexColor", layer_name="Paint")
    nodes.feed(nodes.inputs["Alpha"], "VertexColor", "Alpha")
    Nodes(unused, "Culled").material.use_backface_culling = True
    nodes = Nodes(glass, "Glass")
    mix = nodes.feed(nodes.surface, "MixShader")
    mix.inputs[0].default_value = 0.25
    nodes.feed(mix.inputs[1], "BsdfTransparent")
    nodes.feed(mix.inputs[2], "BsdfDiffuse").inputs["Color"].default_value = (0, 0.5, 1, 1)
    inputs = Nodes(neon, "Neon").inputs
    (inputs.get("Emission Color") or inputs["Emission"]).default_value = (1, 0.5, 0, 1)
    inputs["Emission Strength"].default_value, inputs["Alpha"].default_value = 4, 0.5
    nodes = Nodes(leaf, "Leaf")
    image = bpy.data.images.new("leaf", 2, 2, alpha=True)
    image.pixels[3] = 0
    image.pack()
    texture = nodes.feed(nodes.inputs["Base Color"], "TexImage", image=image)
    cut = nodes.feed(nodes.inputs["Alpha"], "Math", operation="ROUND")
    nodes.tree.links.new(texture.outputs["Alpha"], cut.inputs[0])
    nodes = Nodes(noisy, "Noisy")
    nodes.feed(nodes.inputs["Base Color"], "TexNoise", "Color")
    return things


@scene
def rig(settings):
    """Bend keys one bone and Rise the other, so neither may leak into the other's clip."""
    body = add("cylinder", vertices=6, location=(0, 0, 1))
    bpy.ops.object.armature_add()
    armature = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    tip = armature.data.edit_bones.new('Tip "1"')
    tip.head, tip.tail, tip.parent = (0, 0, 1), (0, 0, 2), armature.data.edit_bones[0]
    bpy.ops.object.mode_set(mode="OBJECT")
    root, tip = armature.pose.bones
    for bone, side in (root, -1), (tip, 1):
        members = [point.index for point in body.data.vertices if point.co.z * side > 0]
        body.vertex_groups.new(name=bone.name).add(members, 1, "REPLACE")
    body.modifiers.new("Rig", "ARMATURE").object = armature
    body.vertex_groups[1].add([0, 2], 0.5, "REPLACE")
    sword = add("cone", vertices=3, location=(0, 1, 0))
    sword.parent, sword.parent_type, sword.parent_bone, sword.scale.x = armature, "BONE", tip.name, -0.5
    armature.rotation_euler.z, bpy.context.scene.unit_settings.scale_length = 1, 0.5
    key(body, "location", f1=(0, 0, 1))  # an action that is not the rig's

    key(tip, "rotation_quaternion", f1=(1, 0, 0, 0), f6=(0.8, 0.6, 0, 0), f11=(1, 0, 0, 0))
    animation = armature.animation_data
    animation.action.name = "Bend"
    animation.nla_tracks.new().strips.new("Bend", 1, animation.action)
    animation.action = None
    key(root, "location", f3=(0, 0.5, 0), f9=(0, 2, 0))
    animation.action.name = "Rise=1:2"
    bpy.context.scene.frame_set(5)
    settings.source = "ACTIONS"
    return [armature]


@scene
def smoothed_rig(settings):
    things = rig(settings)
    bpy.data.objects["Cylinder"].modifiers.new("Smooth", "SUBSURF")
    return things
