// A button of the browser's own: words, or one of a few drawn icons.
import QtQuick

Rectangle {
    id: control
    property string role: "Button"
    property string label
    property string icon
    property bool primary: false
    signal pressed

    width: icon ? 32 : words.implicitWidth + 40
    height: icon ? 32 : 36
    radius: height / 2
    color: primary ? "#1f5fd0" : icon ? "transparent" : "#e4ebf7"
    opacity: enabled ? 1 : 0.35

    Text {
        id: words
        visible: !control.icon
        anchors.centerIn: parent
        text: control.label
        textFormat: Text.PlainText
        font.pixelSize: 14
        color: control.primary ? "white" : "#17356b"
    }
    Canvas {
        visible: !!control.icon
        anchors.centerIn: parent
        width: 16
        height: 16
        onPaint: {
            const pen = getContext("2d");
            pen.strokeStyle = "#3c4350";
            pen.lineWidth = 1.7;
            pen.lineCap = pen.lineJoin = "round";
            pen.path = {
                back: "M14 8H2M7 3L2 8L7 13",
                forward: "M2 8H14M9 3L14 8L9 13",
                reload: "M13.5 9.5A5.7 5.7 0 1 1 13.3 5.6M13.8 1.8V5.8H9.8",
                home: "M3 14V6.5L8 2L13 6.5V14H9.7V9.5H6.3V14Z",
                close: "M4.5 4.5L11.5 11.5M11.5 4.5L4.5 11.5",
                add: "M8 3V13M3 8H13"
            }[control.icon] || "M0 0";
            pen.stroke();
        }
    }
    MouseArea {
        anchors.fill: parent
        onClicked: control.pressed()
    }
}
