-- Bakes the selected objects with meshkiln. Run it with Scripting > Run Script.
-- UNTESTED: it has never been run in 3ds Max.

global meshkilnPanel
try (destroyDialog meshkilnPanel) catch ()

rollout meshkilnPanel "meshkiln" width:240
(
    spinner firstFrame "Start" type:#integer range:[-100000, 100000, animationRange.start.frame]
    spinner lastFrame "End" type:#integer range:[-100000, 100000, animationRange.end.frame]
    spinner skipped "Frames to skip" type:#integer range:[0, 1000, 0]
    spinner uvSet "UV set (from 0)" type:#integer range:[1, 7, 1]
    spinner budget "Error budget (mm)" type:#float range:[0, 1000, 0]
    dropdownList engine "Target" items:#("generic", "three", "babylon", "unity", "unreal", "godot", "cocos")
    editText program "Program" text:"meshkiln"
    button bakeButton "Bake" width:90 across:2
    button helpButton "Help" width:90

    -- The material that a face shows, or else the object's own colour.
    fn lookOf thing id =
    (
        local look = thing.material
        while classOf look == Multimaterial do
        (
            local ids = for each in look.materialIDList collect each
            local slot = findItem ids id
            -- An ID past the last wraps round.
            if slot == 0 and ids.count > 0 do slot = findItem ids ((mod (id - 1) (amax ids)) as integer + 1)
            look = if slot > 0 and look.mapEnabled[slot] then look.materialList[slot] else undefined
        )
        if look == undefined then thing.wirecolor else look
    )

    -- The first of these properties that the material has. Each class has its own names.
    fn firstProperty look names =
    (
        local found = for each in names where isProperty look each collect (getProperty look each)
        found[1]
    )

    -- Copies a bitmap beside the OBJ, where meshkiln may read it. Returns the MTL's statement, or undefined.
    fn copyMap picture folder stem =
    (
        local source = if classOf picture == Bitmaptexture then mapPaths.getFullFilePath picture.filename else ""
        local target = stem + getFilenameType source
        if source != "" and copyFile source (folder + target) then
        (
            setFileAttribute (folder + target) #readOnly false
            "map_Kd " + target
        )
        else undefined
    )

    -- Adds what is left out to `notes`.
    fn writeMaterials looks file notes =
    (
        local mtl = createFile file
        for i = 1 to looks.count do
        (
            local look = looks[i]
            local tone = if classOf look == Color then look else firstProperty look #(#base_color, #baseColor, #diffuse)
            local picture = firstProperty look #(#base_color_map, #baseColorMap, #diffuseMap, #texmap_diffuse)
            local isOn = firstProperty look #(#base_color_map_on, #diffuseMapEnable, #texmap_diffuse_on)
            if classOf tone != Color do
            (
                append notes ("The material '" + look.name + "' has no diffuse colour that is known, and is white.")
                tone = white
            )
            format "newmtl Material%\n" i to:mtl
            if picture != undefined and isOn != false do
            (
                local statement = copyMap picture (getFilenamePath file) ("color" + i as string)
                if statement == undefined then
                    append notes ("The map of '" + look.name + "' is left out: it is no bitmap, or its file is absent.")
                else
                (
                    format "%\n" statement to:mtl
                    tone = white
                )
            )
            format "Kd % % %\n" (tone.r / 255.0) (tone.g / 255.0) (tone.b / 255.0) to:mtl
        )
        close mtl
    )

    -- Faces, map channel 1, normals and materials, at the current time. Returns the number of vertices.
    fn writeModel nodes file notes =
    (
        local obj = createFile file
        format "mtllib model.mtl\n" to:obj
        local looks = #()
        local points = 0
        local corners = 0
        for thing in nodes do
        (
            local shot = snapshotAsMesh thing
            local side = thing.objectTransform.determinantSign
            for v = 1 to shot.numVerts do
            (
                local p = getVert shot v
                format "v % % %\n" p.x p.y p.z to:obj
            )
            for f = 1 to shot.numFaces do
            (
                local vertices = getFace shot f
                local normals = meshop.getFaceRNormals shot f
                local words = "f"
                for c in (if side < 0 then #(3, 2, 1) else #(1, 2, 3)) do
                (
                    local uv = if shot.numTVerts > 0 then getTVert shot ((getTVFace shot f)[c] as integer) else [0, 0, 0]
                    local n = side * (if normals.count == 3 then normals[c] else getFaceNormal shot f)
                    format "vt % %\nvn % % %\n" uv.x uv.y n.x n.y n.z to:obj
                    corners += 1
                    words += " " + (points + (vertices[c] as integer)) as string + "/" + corners as string + "/" + corners as string
                )
                local look = lookOf thing (getFaceMatID shot f)
                appendIfUnique looks look
                format "usemtl Material%\n%\n" (findItem looks look) words to:obj
            )
            points += shot.numVerts
            delete shot
        )
        close obj
        writeMaterials looks (getFilenamePath file + "model.mtl") notes
        points
    )

    -- Returns the number of vertices written.
    fn writeFrame nodes cache =
    (
        local points = 0
        for thing in nodes do
        (
            local shot = snapshotAsMesh thing
            for v = 1 to shot.numVerts do
            (
                local p = getVert shot v
                for axis = 1 to 3 do writeFloat cache p[axis]
            )
            points += shot.numVerts
            delete shot
        )
        points
    )

    -- Returns why it stopped early, or undefined.
    fn writeCache nodes file points =
    (
        local frames = lastFrame.value - firstFrame.value + 1
        local cache = fopen file "wb"
        writeString cache "POINTCACHE2"
        writeLong cache 1
        writeLong cache points
        writeFloat cache 0.0
        writeFloat cache 1.0
        writeLong cache frames
        local problem = undefined
        for i = 0 to frames - 1 while problem == undefined do
        (
            if (at time (firstFrame.value + i) (writeFrame nodes cache)) != points then
                problem = "The vertex count changes at frame " + (firstFrame.value + i) as string + "."
            else if not (progressUpdate (90.0 * i / frames)) do
                problem = "Cancelled."
        )
        fclose cache
        problem
    )

    -- Returns what meshkiln printed. No shell is involved.
    fn runProgram arguments =
    (
        local process = dotNetObject "System.Diagnostics.Process"
        process.StartInfo.FileName = program.text
        process.StartInfo.Arguments = arguments
        process.StartInfo.UseShellExecute = false
        process.StartInfo.CreateNoWindow = true
        process.StartInfo.RedirectStandardError = true
        process.Start()
        local messages = process.StandardError.ReadToEndAsync()
        local cancelled = false
        while not cancelled and not (process.WaitForExit 100) do cancelled = not (progressUpdate 90)
        if cancelled then
        (
            process.Kill()
            "Cancelled."
        )
        else (if process.ExitCode == 0 then "Baked.\n" else "The bake failed.\n") + messages.Result
    )

    fn quoted words = "\"" + words + "\""

    fn bake nodes folder =
    (
        local stem = (getDir #temp) + "\\meshkiln" + timeStamp() as string
        makeDir stem
        local model = stem + "\\model.obj"
        local cache = stem + "\\Animation.pc2"
        local notes = #()
        local points = at time firstFrame.value (writeModel nodes model notes)
        local outcome = writeCache nodes cache points
        if outcome == undefined do
        (
            -- The dot keeps a folder's last backslash from escaping its quote.
            local arguments = "bake " + quoted model + " --cache " + quoted cache + " -o " + quoted (folder + "\\.")
            arguments += " --name " + quoted (if maxFileName == "" then "bake" else getFilenameFile maxFileName)
            arguments += " --quiet --up z --unit " + (1.0 / (units.decodeValue "1m")) as string
            arguments += " --ticks-per-second " + frameRate as string
            arguments += " --uv " + uvSet.value as string + " --target " + engine.selected
            if budget.value > 0 then arguments += " --max-error " + budget.value as string + "mm"
            else if skipped.value > 0 do arguments += " --skip " + skipped.value as string
            outcome = runProgram arguments
            for note in notes do outcome += "\n" + note
        )
        (dotNetClass "System.IO.Directory").Delete stem true
        outcome
    )

    on bakeButton pressed do
    (
        local nodes = for thing in selection where canConvertTo thing Editable_Mesh collect thing
        if nodes.count == 0 or lastFrame.value < firstFrame.value then
            messageBox "Select some geometry, and a start frame that is not after the end." title:"meshkiln"
        else
        (
            local folder = getSavePath caption:"Folder for the bake"
            if folder != undefined do
            (
                progressStart "Baking"
                local outcome = try (bake nodes folder) catch (getCurrentException())
                progressEnd()
                messageBox outcome title:"meshkiln"
            )
        )
    )

    on helpButton pressed do
    (
        local advice = "Select the objects, choose the frames and an engine, and press Bake.\n\n"
        advice += "Modifiers and simulations are baked in world space. The vertex count must not change.\n\n"
        advice += "With an error budget, meshkiln finds the smallest bake within it and chooses the frames itself."
        messageBox advice title:"meshkiln"
    )
)

createDialog meshkilnPanel
