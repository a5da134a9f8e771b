// Locking feet and gripping a prop from C, and with each allocation failing.
#include "support/biped.h"
#include "support/meter.h"
#include "support/testing.h"

#include <meshkiln/dress.h>

#include <string.h>

typedef struct cast {
    mk_scene *body, *walker, *prop;
} cast;

static mk_scene *load_text(const char *name, const char *text)
{
    mk_error error;
    mk_scene *scene;
    assert_ok(mk_load_memory(NULL, name, (mk_bytes){text, strlen(text)}, NULL, &scene, &error), &error);
    return scene;
}

static mk_status dress(const mk_context *context, const cast *scenes, mk_scene **armed, mk_error *error)
{
    mk_dress_options lock = {.size = sizeof lock, .lock_feet = true};
    mk_dress_options grip = {.size = sizeof grip, .bone = "LeftHand", .grip = MK_GRIP_HAND};
    mk_scene *walking = NULL;
    *armed = NULL;
    if (mk_scene_borrow_clips(context, scenes->body, scenes->walker, &lock, &walking, error) == MK_OK)
        mk_scene_wear(context, walking, scenes->prop, &grip, armed, error);
    mk_scene_destroy(walking);
    return error->status;
}

static mk_status attempt(const mk_context *context, const void *argument, mk_error *error)
{
    mk_scene *armed;
    mk_status status = dress(context, argument, &armed, error);
    mk_scene_destroy(armed);
    return status;
}

static mk_vec3 point_of(mk_player *player, const char *node, mk_vec3 point, double time)
{
    mk_player_seek(player, time);
    mk_mat4 world = mk_player_world_matrix(player, mk_scene_find_node(mk_player_scene(player), node));
    return mk_mat4_point(&world, point);
}

static void feet_are_locked_and_a_prop_is_gripped(void **state)
{
    (void)state;
    cast scenes = {load_text("body.bvh", BIPED("-.6")), load_text("walk.bvh", BIPED("-.4")),
                   load_text("sword.obj", "v 0 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n")};
    mk_error error;
    mk_scene *armed;
    mk_player *player;
    assert_ok(dress(NULL, &scenes, &armed, &error), &error);
    assert_ok(mk_player_create(NULL, armed, &player, &error), &error);
    assert_ok(mk_player_play(player, 1, NULL, &error), &error);
    mk_vec3 origin = {0, 0, 0};
    assert_vec3_near(point_of(player, "LeftToe", origin, 0.2), point_of(player, "LeftToe", origin, 0), 1e-4);
    assert_near(point_of(player, "Grip", (mk_vec3){0, 1, 0}, 0).z - point_of(player, "Grip", origin, 0).z, 1,
                0.01);

    fail_each_allocation(attempt, &scenes);
    mk_player_destroy(player);
    mk_scene_destroy(armed);
    mk_scene_destroy(scenes.body);
    mk_scene_destroy(scenes.walker);
    mk_scene_destroy(scenes.prop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(feet_are_locked_and_a_prop_is_gripped)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
