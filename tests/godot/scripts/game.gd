extends Node3D
## The main scene of the exported game. It saves a picture and quits.


func _ready() -> void:
	$Character.speed = 0.0
	$Character.member.current.time = 0.3
	for member in $Crowd.members:
		member.current.speed = 0.0
		member.current.time = 0.0
	await RenderingServer.frame_post_draw
	await RenderingServer.frame_post_draw
	get_viewport().get_texture().get_image().save_png(OS.get_cmdline_user_args()[0])
	get_tree().quit()
