"""Runs inside Blender: what it shows, a vertex at a time, with none of the add-on's code."""

import bpy
from mathutils import Matrix


def shown(things):
    """In metres with Y up: each corner's position and normal, and each particle's position and width."""
    scene = bpy.context.scene
    metres = scene.unit_settings.scale_length
    to_gltf = Matrix.Scale(metres, 4) @ Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
    corners, particles = [], []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        thing, matrix = instance.object, to_gltf @ instance.matrix_world
        owner = (instance.parent or thing).original
        if owner.hide_render or (owner not in things and owner.type != "META"):
            continue
        for system in thing.particle_systems:
            if system.settings.type == "EMITTER" and system.settings.render_type == "HALO":
                alive = [each for each in system.particles if each.alive_state == "ALIVE"]
                particles += [[*to_gltf @ each.location, 2 * each.size * metres] for each in alive]
        if thing.type == "POINTCLOUD":
            particles += [[*matrix @ point.co, 2 * point.radius * metres] for point in thing.data.points]
        if thing.type == "MESH" and instance.show_self:
            mesh, turn = thing.data, matrix.to_3x3().inverted_safe().transposed()
            if hasattr(mesh, "calc_normals_split"):
                mesh.calc_normals_split()
            mesh.calc_loop_triangles()
            for loop in (mesh.loops[index] for triangle in mesh.loop_triangles for index in triangle.loops):
                corners.append(
                    [*matrix @ mesh.vertices[loop.vertex_index].co, *(turn @ loop.normal).normalized()]
                )
    return {"corners": corners, "particles": particles}


def play(things, frames):
    found = []
    for frame in range(1, frames.stop):
        bpy.context.scene.frame_set(frame)
        if frame in frames:
            found.append(shown(things))
    return found


def play_actions(armature):
    animation, clips = armature.animation_data, {}
    animation.use_nla = False
    for action in bpy.data.actions["Rise=1:2"], bpy.data.actions["Bend"]:
        animation.action = action
        for bone in armature.pose.bones:
            bone.matrix_basis.identity()
        start, end = map(int, action.frame_range)
        clips[action.name] = play(list(bpy.context.scene.objects), range(start, end + 1))
    return clips
