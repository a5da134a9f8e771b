"""The part of Unreal's Python API that the kit may use, after Epic's reference."""

ENUMS = {
    "BlendMode": "BLEND_MASKED BLEND_TRANSLUCENT",
    "CSVImportType": "ECSV_CURVE_TABLE",
    "CustomMaterialOutputType": "CMOT_FLOAT1 CMOT_FLOAT2 CMOT_FLOAT3 CMOT_FLOAT4",
    "FBXImportType": "FBXIT_STATIC_MESH",
    "FBXNormalImportMethod": "FBXNIM_IMPORT_NORMALS",
    "MaterialFloatPrecisionMode": "MFPM_FULL",
    "MaterialProperty": """MP_AMBIENT_OCCLUSION MP_BASE_COLOR MP_EMISSIVE_COLOR MP_METALLIC MP_NORMAL
        MP_OPACITY MP_OPACITY_MASK MP_ROUGHNESS MP_WORLD_POSITION_OFFSET""",
    "MaterialSamplerType": "SAMPLERTYPE_COLOR SAMPLERTYPE_LINEAR_COLOR SAMPLERTYPE_NORMAL",
    "MaterialShadingModel": "MSM_UNLIT",
    "MaterialVectorCoordTransform": "TRANSFORM_INSTANCE TRANSFORM_WORLD",
    "MaterialVectorCoordTransformSource": "TRANSFORMSOURCE_INSTANCE TRANSFORMSOURCE_VIEW",
    "RichCurveInterpMode": "RCIM_LINEAR",
    "TextureCompressionSettings": "TC_DEFAULT TC_HDR TC_HDR_F32 TC_NORMALMAP TC_VECTOR_DISPLACEMENTMAP",
    "TextureFilter": "TF_NEAREST",
    "TextureGroup": "TEXTUREGROUP_UI",
    "TextureMipGenSettings": "TMGS_NO_MIPMAPS",
    "VertexColorImportOption": "REPLACE",
}

# Each class's editor properties.
CLASSES = {
    "AssetImportTask": """automated destination_name destination_path factory filename imported_object_paths
        options replace_existing replace_existing_settings""",
    "CSVImportFactory": "automated_import_settings",
    "CSVImportSettings": "import_curve_interp_mode import_type",
    "CurveTable": "",
    "CustomInput": "input_name",
    "CustomOutput": "output_name output_type",
    "FbxFactory": "",
    "FbxImportUI": """automated_import_should_detect_type import_animations import_as_skeletal
        import_materials import_mesh import_textures mesh_type_to_import static_mesh_import_data""",
    "FbxStaticMeshImportData": """auto_generate_collision build_nanite combine_meshes convert_scene
        convert_scene_unit force_front_x_axis generate_lightmap_u_vs normal_import_method remove_degenerates
        transform_vertex_to_absolute vertex_color_import_option""",
    "Material": "blend_mode float_precision_mode tangent_space_normal used_with_instanced_static_meshes",
    "MaterialFactoryNew": "",
    "MaterialFunction": "expose_to_library",
    "MaterialFunctionFactoryNew": "",
    "MaterialInstanceBasePropertyOverrides": """blend_mode override_blend_mode override_shading_model
        override_two_sided shading_model two_sided""",
    "MaterialInstanceConstant": "base_property_overrides parent",
    "MaterialInstanceConstantFactoryNew": "",
    "MeshBuildSettings": """distance_field_resolution_scale generate_lightmap_u_vs recompute_normals
        remove_degenerates use_full_precision_u_vs""",
    "StaticMaterial": "material_interface material_slot_name",
    "StaticMesh": "negative_bounds_extension positive_bounds_extension static_materials",
    "Texture2D": """compression_settings filter flip_green_channel lod_group mip_gen_settings never_stream
        srgb virtual_texture_streaming""",
    "TextureFactory": "",
}

# Each material expression's editor properties, its inputs, and its outputs after the first.
EXPRESSIONS = {
    "Add": ("", "A B", ""),
    "AppendVector": ("", "A B", ""),
    "ComponentMask": ("r g b a", "Input", ""),
    "Constant3Vector": ("constant", "", ""),
    "Custom": ("additional_outputs code inputs output_type", "", ""),
    "FunctionOutput": ("output_name sort_priority", "Input", ""),
    "LinearInterpolate": ("const_a", "A B Alpha", ""),
    "MaterialFunctionCall": ("material_function", "", ""),
    "Multiply": ("", "A B", ""),
    "PerInstanceCustomData": ("data_index", "DefaultValue", ""),
    "PreSkinnedNormal": ("", "", ""),
    "PreSkinnedPosition": ("", "", ""),
    "ScalarParameter": ("default_value parameter_name", "", ""),
    "TextureCoordinate": ("coordinate_index", "", ""),
    "TextureObject": ("sampler_type texture", "", ""),
    "TextureSampleParameter2D": ("parameter_name sampler_type texture", "UVs", "RGB R G B A"),
    "Time": ("", "", ""),
    "Transform": ("transform_source_type transform_type", "Input", ""),
    "TwoSidedSign": ("", "", ""),
    "VectorParameter": ("default_value parameter_name", "", "R G B A"),
    "VertexColor": ("", "", "R G B A"),
    "VertexInterpolator": ("", "VS", ""),
}
