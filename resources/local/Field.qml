// A one-line text box. Its caret does not blink, so an idle screen stays still.
import QtQuick

Rectangle {
    id: field
    property string role: "Edit"
    property string label
    property alias value: input.text
    readonly property bool focused: input.activeFocus
    signal accepted
    signal cancelled

    function edit() {
        input.forceActiveFocus();
        input.selectAll();
    }

    height: 34
    radius: 17
    color: focused ? "white" : "#eef1f6"
    border.width: focused ? 2 : 0
    border.color: "#1f5fd0"

    TextInput {
        id: input
        anchors { fill: parent; leftMargin: 16; rightMargin: 16 }
        verticalAlignment: TextInput.AlignVCenter
        clip: true
        autoScroll: activeFocus
        font.pixelSize: 14
        color: "#1c2330"
        selectionColor: "#c5dafb"
        selectedTextColor: color
        cursorDelegate: Rectangle { width: 1; color: input.color; visible: input.activeFocus }
        onAccepted: field.accepted()
        Keys.onEscapePressed: field.cancelled()
    }
    MouseArea {
        anchors.fill: parent
        enabled: !field.focused
        onPressed: field.edit()
    }
}
